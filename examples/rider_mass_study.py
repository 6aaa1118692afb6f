"""How hard is the landing for riders of different mass? Writes rider-mass.png."""

import matplotlib.pyplot as plt

import crumple

MASSES = [60, 80, 100, 120]

fall = crumple.Scenario.from_dict(
    {
        "world": {"duration": "0.8 s"},
        "pile": [{"size": "50 cm", "count": [5, 5, 3], "origin": [-1.25, 0, -0.75]}],
        "rider": {"mass": "80 kg", "size": [1.8, 0.3, 0.6], "position": [0, 2.8, 0], "velocity": [0, -9, 0]},
    }
)
figure, (peaks, traces) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")

# A sweep runs the variants on all the cores, and gives the summary of each.
rows = crumple.sweep(fall, {"pile.0.size": ["40 cm", "50 cm"], "rider.mass": MASSES})
for size in ["40 cm", "50 cm"]:
    landings = [row["summary"]["landing"] for row in rows if row["values"]["pile.0.size"] == size]
    peaks.plot(MASSES, [landing["peak_g"] for landing in landings], "o-", label=f"boxes of {size}")
    for mass, landing in zip(MASSES, landings, strict=True):
        verdict = "stopped" if landing["stopped"] else "NOT stopped"
        print(f"{size} boxes, {mass} kg: {landing['peak_g']:.1f} g, {verdict}")
peaks.set(xlabel="Rider's mass, kg", ylabel="Peak, g", ylim=0)
peaks.legend()

# A simulation also has the rider's whole trace.
for mass in [MASSES[0], MASSES[-1]]:
    simulation = crumple.Simulation(fall.with_overrides({"rider.mass": mass}))
    simulation.run()
    trace = simulation.trace()
    traces.plot(trace["time"], trace["g"], label=f"{mass} kg")
traces.set(xlabel="Time, s", ylabel="Load, g", title="Boxes of 50 cm")
traces.legend()

figure.savefig("rider-mass.png")
