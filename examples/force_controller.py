"""A controller pushes a sledge against a wall until a load cell on the wall reads 200 N.

The ground's friction takes part of the push, and the controller does not know how much.
"""

import crumple

WANTED = 200.0  # N
GAIN = 10.0  # N of push each second, for each N of error
PERIOD = 0.005  # s between two readings

scenario = crumple.Scenario.from_dict(
    {
        "world": {"duration": 2, "time_step": "50 us", "sleep": False, "top_speed": 1},
        "materials": {"rubber": {"stiffness": "50 kN/m", "density": 1100, "restitution": 0.2}},
        "body": [
            {"name": "sledge", "size": 0.4, "material": "rubber", "mass": 20, "position": [0, 0.2, 0]},
            {"name": "wall", "size": [0.2, 1, 1], "material": "concrete", "fixed": True, "position": [0.3, 0.5, 0]},
        ],
    }
)
simulation = crumple.Simulation(scenario)
steps = round(PERIOD / simulation.time_step)
period = steps * simulation.time_step

push = 0.0
while not simulation.is_finished:
    # A body with a name measures the contact force on it.
    reading = simulation.body("wall").force[0]
    push += GAIN * (WANTED - reading) * period
    simulation.apply_impulse("sledge", [push * period, 0, 0])
    simulation.advance(steps)

print(f"The wall reads {simulation.body('wall').force[0]:.1f} N, for a push of {push:.1f} N.")
