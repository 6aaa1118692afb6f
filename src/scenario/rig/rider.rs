//! Checks `[rider]`, and makes its bodies: a block, a person, or a person on a motorcycle.

use super::bushing::{Bushing, Freedom, Purpose};
use super::person::{FOREARMS, PELVIS, THIGHS, person};
use crate::error::InputError;
use crate::scenario::builder::Builder;
use crate::scenario::limits::{self, Range};
use crate::scenario::tables::default_rider_size;
use crate::scenario::{Body, Group, Part, Rider, RiderModel, round_groups};
use glam::{DMat3, DQuat, DVec3};
use std::f64::consts::FRAC_PI_2;

/// These are assumed: a person's stature in m, and mass on a machine in kg.
const STATURE: f64 = 1.78;
const PERSON_MASS: f64 = 80.0;
/// The machine's seat, as a share of the rider's height; its width in m; and its least mass in kg.
const SEAT_HEIGHT: f64 = 0.55;
const MACHINE_WIDTH: f64 = 0.3;
const LIGHTEST_MACHINE: f64 = 5.0;
/// The stiffness of a hand's grip and of the knees', in N/m, and the force at which each lets go, in N.
const HAND: (f64, f64) = (2e4, 600.0);
const KNEES: (f64, f64) = (5e4, 2000.0);

pub(in crate::scenario) struct RiderBodies {
    pub groups: Vec<Group>,
    pub joints: Vec<Bushing>,
    /// A box round a person, with their mass and centre of mass.
    pub whole: Option<Group>,
}

fn centre_of_mass(groups: &[Group]) -> DVec3 {
    groups.iter().map(|group| group.first_centre * group.mass).sum::<DVec3>()
        / groups.iter().map(|group| group.mass).sum::<f64>()
}

/// The centre and the velocity at the start.
fn start(rider: &Rider) -> Result<([f64; 3], [f64; 3]), InputError> {
    let (mut position, mut velocity) = (rider.position, rider.velocity.unwrap_or_default());
    if let Some(launch) = &rider.launch {
        if rider.velocity.is_some() {
            return Err(InputError::at("rider.launch", "the rider has both a `velocity` and a `launch`")
                .help("keep one of them"));
        }
        limits::SPEED.check("rider.launch", "speed", [launch.speed])?;
        limits::POSITION.check("rider.launch", "height", launch.height)?;
        Range(-FRAC_PI_2, FRAC_PI_2, " rad")
            .check("rider.launch", "angle", [launch.angle])
            .map_err(|error| error.help("a bare number is in radians; write degrees as \"20 deg\", up to 90"))?;
        velocity = (launch.speed * DMat3::from_rotation_z(launch.angle).x_axis).into();
        if let Some(height) = launch.height {
            position.get_or_insert_default()[1] = height;
        }
    }
    position.map(|position| (position, velocity)).ok_or_else(|| {
        InputError::at("rider", "the rider has no `position`")
            .help("give its centre as `position`, or a `height` in [rider.launch]")
    })
}

/// Refuses a key that this model of rider would ignore.
fn check_keys(rider: &Rider) -> Result<(), InputError> {
    use RiderModel::{Block, Motorcycle, Person};
    let keys: [(&str, bool, &[RiderModel]); 6] = [
        ("stature", rider.stature.is_some(), &[Person, Motorcycle]),
        ("posture", rider.posture.is_some(), &[Person]),
        ("person_mass", rider.person_mass.is_some(), &[Motorcycle]),
        ("size", rider.size != default_rider_size(), &[Block, Motorcycle]),
        ("wheels", rider.wheels == Some(true), &[Block, Motorcycle]),
        ("spine", rider.spine.is_some(), &[Block]),
    ];
    let Some((key, _, models)) = keys.into_iter().find(|key| key.1 && !key.2.contains(&rider.model)) else {
        return Ok(());
    };
    let name = |model: &RiderModel| format!("\"{model:?}\"").to_lowercase();
    Err(InputError::about(&format!("rider.{key}"), format!("has no effect on the model {}", name(&rider.model)))
        .help(format!("remove it, or set `model` to {}", Vec::from_iter(models.iter().map(name)).join(" or "))))
}

/// Puts a machine under a person who is posed to ride it.
fn mount(RiderBodies { groups, joints, .. }: &mut RiderBodies, block: &Group, mass: f64) {
    let seat = THIGHS.iter().map(|thigh| groups[*thigh].extent().0.y).fold(f64::MAX, f64::min);
    let size = DVec3::new(
        block.size.x,
        SEAT_HEIGHT * block.size.y,
        MACHINE_WIDTH.min(3.0 * groups[THIGHS[0]].first_centre.z / 2.0),
    );
    let machine = Group {
        name: Some("motorcycle".to_owned()),
        first_id: block.first_id + groups.len() as u32,
        size,
        mass,
        first_centre: DVec3::new(0.05 * size.x, seat - size.y / 2.0, 0.0),
        orientation: DQuat::IDENTITY,
        part: Part::Machine,
        ..block.clone()
    };
    let hand = |at: usize| {
        (&groups[at], groups[at].first_centre - groups[at].orientation * DVec3::Y * groups[at].size.y / 2.0, HAND)
    };
    for (segment, position, (stop, breaking_force)) in
        FOREARMS.map(hand).into_iter().chain([(&groups[PELVIS], DVec3::Y * seat, KNEES)])
    {
        joints.push(Bushing {
            moving: Freedom { stop, ..Freedom::LOCKED },
            turning: Freedom::FREE,
            breaking_force,
            ..Bushing::new(Purpose::Person, Some(&machine), segment, position, DQuat::IDENTITY)
        });
    }
    groups.push(machine);
}

impl Builder<'_> {
    /// The rider as one box.
    fn block(&mut self, rider: &Rider) -> Result<Group, InputError> {
        let ((position, velocity), material) = (start(rider)?, rider.material.as_deref().unwrap_or("rigid"));
        if self.substance("rider.material", material)?.board.is_some() {
            return Err(InputError::at("rider.material", format!("the rider is rigid, and `{material}` crushes"))
                .help("use a rigid material, such as `rubber`"));
        }
        let turns = rider.rotation || rider.model != RiderModel::Block;
        if rider.angular_velocity.is_some_and(|spin| spin != [0.0; 3]) && !turns {
            return Err(InputError::at("rider.angular_velocity", "the rider cannot turn, so it cannot start turning")
                .help("add `rotation = true` to [rider]"));
        }
        let body = Body {
            name: Some("rider".to_owned()),
            size: Some(rider.size),
            material: Some(material.to_owned()),
            mass: Some(rider.mass),
            position: Some(position),
            velocity,
            rotation: Some(turns),
            orientation: rider.orientation,
            angular_velocity: rider.angular_velocity.unwrap_or_default(),
            ..Body::default()
        };
        self.body("rider".to_owned(), &body)
    }

    /// With the ids that come next.
    pub(in crate::scenario) fn rider(&mut self, rider: &Rider) -> Result<RiderBodies, InputError> {
        check_keys(rider)?;
        let (block, is_mounted) = (self.block(rider)?, rider.model == RiderModel::Motorcycle);
        if rider.model == RiderModel::Block {
            return Ok(RiderBodies { groups: vec![block], joints: Vec::new(), whole: None });
        }
        if self.world.planar || !self.world.rotation {
            return Err(InputError::at(
                "rider.model",
                "a person cannot bend in a world that is planar, or has no `rotation`",
            )
            .help("remove one or the other"));
        }
        let (key, mass) =
            if is_mounted { ("person_mass", rider.person_mass.unwrap_or(PERSON_MASS)) } else { ("mass", rider.mass) };
        Range(10.0, 300.0, " kg").check("rider", key, [mass])?;
        Range(0.8, 2.5, " m").check("rider", "stature", rider.stature)?;
        if is_mounted && rider.mass < mass + LIGHTEST_MACHINE {
            return Err(InputError::about("rider.mass", format!("leaves no machine under a person of {mass} kg"))
                .help("it is the mass of the two together; `person_mass` is the person's"));
        }
        let posture = (!is_mounted).then(|| rider.posture.unwrap_or_default());
        let (groups, joints) = person(&Group { mass, ..block.clone() }, rider.stature.unwrap_or(STATURE), posture);
        let ((low, high), own_centre) = (round_groups(&groups), centre_of_mass(&groups));
        let mut bodies = RiderBodies { groups, joints, whole: None };
        if is_mounted {
            mount(&mut bodies, &block, rider.mass - mass);
        }
        self.check_room("rider", bodies.groups.len() as f64)?;
        let centre = centre_of_mass(&bodies.groups);
        let mut whole =
            Group { mass, size: high - low, first_centre: own_centre, orientation: DQuat::IDENTITY, ..block.clone() };
        for group in bodies.groups.iter_mut().chain([&mut whole]) {
            let arm = block.orientation * (group.first_centre - centre);
            (group.first_centre, group.orientation) = (block.first_centre + arm, block.orientation * group.orientation);
            (group.velocity, group.pitch) = (block.velocity + block.spin.cross(arm), group.size);
        }
        Ok(RiderBodies { whole: Some(whole), ..bodies })
    }
}
