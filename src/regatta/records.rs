//! The structs and constants that the regatta's shaders and their twins share. The WGSL of each is made from this file.
//!
//! A place is (east, north) in metres from the middle of the line. A positive angle is anticlockwise, or to port.

use crate::model::constants::shared_constants;
use crate::model::record::records;
use glam::Vec2;

shared_constants! {
    MODEL_A: u32 = 0;
    MODEL_B: u32 = 1;
    MODEL_C: u32 = 2;

    // Waypoint::kind.
    MARK: u32 = 0;
    GATE: u32 = 1;
    HEADLAND: u32 = 2;

    // Standing::state. Of two boats, that in the higher state keeps clear.
    HELPLESS: u32 = 0;
    RACING: u32 = 1;
    ATONING: u32 = 2;
    FINISHED: u32 = 3;

    // Helm::mode.
    SAILING: u32 = 0;
    IN_IRONS: u32 = 1;
    SPINNING: u32 = 2;
    ANCHORED: u32 = 3;
    MANUAL: u32 = 4;

    HALF_TURN: f32 = std::f32::consts::PI;
    RIGHT_ANGLE: f32 = std::f32::consts::FRAC_PI_2;
    /// The time of what has not happened.
    NEVER: f32 = -1e6;
    /// Half the hull, and a buoy's radius.
    HALF_LENGTH: f32 = crate::scenario::regatta::HULL[0] as f32 / 2.0;
    HALF_BEAM: f32 = crate::scenario::regatta::HULL[2] as f32 / 2.0;
    BUOY_RADIUS: f32 = crate::scenario::regatta::BUOY_RADIUS as f32;
    /// A boat is aground with her centre this near the bank, so that she can be turned without touching it.
    SHOAL: f32 = 2.3;
}

records! {
    /// `size * sin(2 pi (phase + frequency * time + dot(number, place)))`.
    Wave {
        number: Vec2,
        frequency: f32,
        phase: f32,
        size: f32,
        spare: u32,
    }

    Buoy {
        /// Where it is moored, and the slack in its mooring.
        anchor: Vec2,
        slack: f32,
        /// The water's force on it over its speed.
        drag: f32,
    }

    /// `scenario::regatta::Turning` explains these.
    Waypoint {
        centre: Vec2,
        axis: Vec2,
        kind: u32,
        hand: f32,
        sweep: f32,
        half_width: f32,
        /// A gate's left and right buoy; or a mark's, twice.
        left: u32,
        right: u32,
    }

    /// All that holds for a whole race.
    Course {
        /// The middle of the line, in position units along x and z, and what is left of it.
        origin_offset: Vec2,
        origin_x: i32,
        origin_z: i32,
        model: u32,
        boats: u32,
        buoy_count: u32,
        bank_count: u32,
        /// The leg that ends at the finish. Leg 0 ends at the start.
        last_leg: u32,
        /// The steps from one look of the judge to the next, and from one plan of a helm to the next.
        judging_steps: u32,
        planning_steps: u32,
        time_step: f32,
        countdown: f32,
        /// The mean wind's speed, and the angle that it comes from.
        wind_speed: f32,
        wind_angle: f32,
        /// The headings off the wind that make the most of it, up and down.
        beat: f32,
        run: f32,
        spare: u32,
        /// The speed in the mean wind, at each 12 degrees off it.
        polar: [f32; 16],
        /// Three for its angle, and three for its speed.
        waves: [Wave; 6],
        buoys: [Buoy; 128],
        bank: [Vec2; 256],
        route: [Waypoint; 1024],
    }

    /// A boat as anyone can see her, and the forces on her. `sailing` keeps it.
    Boat {
        position: Vec2,
        /// A unit vector.
        heading: Vec2,
        velocity: Vec2,
        wind: Vec2,
        /// All but the contacts, and the part that is the air's.
        force: Vec2,
        air_force: Vec2,
        spin: f32,
        torque: f32,
        mass: f32,
        inertia: f32,
        /// The crew's greatest righting moment, and the share of it in use.
        hiking: f32,
        hike: f32,
        /// 1 with the wind over her port side, and -1 over her starboard. The boom's angle and the heel have that sign.
        tack: f32,
        boom: f32,
        heel: f32,
        /// How far the boom may swing; the rudder's angle; and the share of the board that is down.
        sheet: f32,
        rudder: f32,
        board: f32,
        /// The time until she is upright again.
        capsized: f32,
        capsizes: u32,
        /// The bank is no nearer than this.
        clearance: f32,
        /// Whether she lies against the bank, a boat or a buoy, from which the crew can push her round.
        is_fending: u32,
    }

    /// What the rules of right of way need to know of a boat. `rules` keeps it.
    Standing {
        state: u32,
        tack: f32,
        /// She has passed head to wind, and is not yet close-hauled.
        is_tacking: u32,
        tacked_at: f32,
        /// About the angle through which she has turned in the last two seconds.
        swerve: f32,
        /// The buoy that she is making for, and that whose zone she is in; or NONE.
        buoy: u32,
        zone: u32,
        entered_at: f32,
        /// The boats that were overlapped inside her then, or NONE.
        inside: [u32; 4],
    }

    /// A boat's race. `judge` keeps it.
    Log {
        /// At the last look.
        position: Vec2,
        heading: Vec2,
        /// The waypoint that she must pass next.
        leg: u32,
        /// How far round it she has gone, and round the one before; or the times through a gate.
        swept: f32,
        swept_before: f32,
        started_at: f32,
        finished_at: f32,
        /// The turns that she owes, the angle of this one so far, and the time for which she has not been turning.
        owed: u32,
        turned: f32,
        idle: f32,
        penalties: u32,
        penalised_at: f32,
        /// The rule that she last broke.
        rule: u32,
        contacts: u32,
        /// When she last touched a boat, and anything; and the last two boats.
        bumped_at: f32,
        touched_at: f32,
        partners: [u32; 2],
    }

    /// What a helm wants. `helm` keeps it.
    Helm {
        mode: u32,
        /// The heading to steer, and the share of the sail's power to use.
        course: f32,
        power: f32,
        /// For the boat's `rudder`, `sheet` and `board`.
        tiller: f32,
        sheet: f32,
        board: f32,
        /// The angle at which the boom is held against the wind, or zero.
        backed: f32,
        /// The hand of the penalty turns.
        hand: f32,
        tacked_at: f32,
        /// How far past the line to stop; zero until she has finished.
        berth: f32,
        skill: f32,
        /// How far off the wind her goal must lie, on the other tack, before she tacks.
        patience: f32,
        /// How much wider than the least she rounds a mark, so that a large fleet does not all make for one spot.
        lane: f32,
        spare: u32,
    }
}
