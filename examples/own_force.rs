//! Add your own force: the Magnus lift on a spinning ball, and the air's drag on its spin.
//!
//! `cargo run --release --example own_force`

use crumple::scenario::{Body, Stage, Target, Term, Wrench};
use crumple::{Options, Scenario, Simulation};
use std::sync::Arc;

/// The force is `lift * spin x velocity`, and the torque `-braking * spin`.
#[derive(Debug)]
struct Magnus {
    lift: f32,
    braking: f32,
}

impl Stage for Magnus {
    fn name(&self) -> &str {
        "magnus"
    }

    fn wgsl(&self) -> String {
        let Self { lift, braking } = self;
        format!(
            "fn magnus(body: Target) -> Wrench {{
                return Wrench({lift:?} * cross(body.angular_velocity, body.velocity), -{braking:?} * body.angular_velocity);
            }}"
        )
    }

    fn push(&self, body: &Target) -> Wrench {
        let ([a, b, c], [x, y, z]) = (body.angular_velocity, body.velocity);
        Wrench {
            force: [b * z - c * y, c * x - a * z, a * y - b * x].map(|part| self.lift * part),
            torque: body.angular_velocity.map(|part| -self.braking * part),
        }
    }

    fn term(&self) -> Term {
        Term::Drag
    }
}

fn main() -> crumple::Result<()> {
    let mut ball = Body::sphere(0.11, [0.0, 0.2, 0.0]);
    (ball.mass, ball.velocity, ball.angular_velocity) = (Some(0.43), [20.0, 5.0, 0.0], [0.0, 50.0, 0.0]);
    let mut scenario = Scenario::new(1.0);
    scenario.bodies.push(ball);
    scenario.stages.push(Arc::new(Magnus { lift: 0.003, braking: 0.0004 }));

    let report = crumple::verify(&scenario, &Options::default(), |_| ())?;
    println!("The WGSL {} with its twin.", if report.passed { "agrees" } else { "disagrees" });

    let mut simulation = Simulation::new(&scenario, &Options::default())?;
    simulation.run()?;
    let (ball, energy) = (simulation.body(0)?, simulation.energy()?);
    println!(
        "In {:.1} m the ball swerves {:.2} m, and the air takes {:.2} J.",
        ball.position[0], -ball.position[2], energy.drag
    );
    Ok(())
}
