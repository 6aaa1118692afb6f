//! What a scene has. The shader compiler drops the code for the rest, so spheres do not pay for boxes.

use crate::model::Model;
use crate::model::constants::{
    BOX, COMPLIANT, CONVEYOR, CRUSHABLE, FIXED, FOAM, JOINED, MEASURED, MESH, NONE, SLEEPS, SMALL_FACE, SPHERE,
    TypeFlags, WHEELED,
};

const LEAST_WATCHED: u32 = 200;

bitflags::bitflags! {
    /// A shader gets each as a constant, such as `HAS_BOXES`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Features: u64 {
        /// Or meshes.
        const BOXES = 1;
        /// Boxes that are not fixed. Without one, no box meets another or the ground.
        const LOOSE_BOXES = 1 << 1;
        /// Two rigid boxes can meet, or one and the ground.
        const RIGID_BOXES = 1 << 2;
        /// A small body can meet a box's lid.
        const LIDS = 1 << 3;
        const SEAMS = 1 << 4;
        const SPHERES = 1 << 5;
        const CRUSH = 1 << 6;
        const HERTZ = 1 << 7;
        const DETAILS = 1 << 8;
        const SLEEP = 1 << 9;
        const STRIKES = 1 << 10;
        const WHEELS = 1 << 11;
        const DITHER = 1 << 12;
        /// Contacts hold their levers. Among spheres alone the normal gives them.
        const LEVERS = 1 << 13;
        // Those from here on change no formula, and nothing that is recorded.
        const CHUNKS = 1 << 14;
        const FORCE_MODELS = 1 << 15;
        const FRAGMENTS = 1 << 16;
        const DEBRIS = 1 << 17;
        const RIDER = 1 << 18;
        /// More than one of each.
        const MATERIALS = 1 << 19;
        const WORLDS = 1 << 20;
        /// Not counting the ground's.
        const ONE_BODY_TYPE = 1 << 21;
        /// With the ground's, at most three; and at most two.
        const FEW_BODY_TYPES = 1 << 22;
        const TWO_BODY_TYPES = 1 << 23;
        /// The watch pass lists the pairs for the contact pass. In a small scene that would cost more than it saves.
        const WATCH = 1 << 24;
        /// Slow fragments take them.
        const LONG_STEPS = 1 << 25;
        /// One pass takes the whole step, since the scene has nothing but spheres and the linear law.
        const SPHERE_KERNEL = 1 << 26;
        const MESHES = 1 << 27;
        const CONVEYORS = 1 << 28;
        const PERIOD = 1 << 29;
        /// A body may be absent, or in free flight.
        const VACANCIES = 1 << 30;
        const TWISTING = 1 << 31;
        /// Tiles, or a person; a mat; and pairs that a joint keeps from colliding. Worlds with these are not batched.
        const COMPLIANT = 1 << 32;
        const FOAM = 1 << 33;
        const JOINED = 1 << 34;
        /// Boxes with a crush curve, or with trapped air.
        const MEASURED = 1 << 35;
    }
}

impl Features {
    pub(crate) fn of(model: &Model) -> Self {
        let (body_types, table) = (&model.body_types, &model.pair_table);
        let twists = table.iter().any(|coefficients| coefficients.twisting_friction > 0.0);
        let rolls =
            twists || model.has_fragments || table.iter().any(|coefficients| coefficients.rolling_friction > 0.0);
        let faces = |mask: TypeFlags, wanted: TypeFlags| {
            body_types.iter().filter(move |own| own.flags & mask == wanted).map(|own| own.faces.max_element())
        };
        let small_face = SMALL_FACE * faces(CRUSHABLE, CRUSHABLE).fold(0.0, f32::max);
        let features = [
            (Self::BOXES, model.has(BOX | MESH)),
            (Self::LOOSE_BOXES, model.has_loose_boxes),
            (Self::RIGID_BOXES, faces(BOX | CRUSHABLE | FIXED | COMPLIANT, BOX).next().is_some()),
            (Self::LIDS, faces(CRUSHABLE | FIXED | COMPLIANT, TypeFlags::empty()).any(|face| face < small_face)),
            (Self::SEAMS, body_types.iter().any(|body_type| body_type.seams != 0)),
            (Self::SPHERES, model.has(SPHERE)),
            (Self::CRUSH, model.has(CRUSHABLE)),
            (Self::HERTZ, table.iter().any(|coefficients| coefficients.hertz_modulus > 0.0)),
            (Self::DETAILS, model.has_loose_boxes || rolls || model.has(CRUSHABLE)),
            (Self::SLEEP, model.has(SLEEPS)),
            (Self::STRIKES, model.notes_strikes),
            (Self::WHEELS, model.has(WHEELED)),
            (Self::DITHER, model.dithers),
            (Self::LEVERS, model.has(BOX | MESH) || model.setup.chunks > 0),
            (Self::CHUNKS, model.setup.chunks > 0),
            (Self::FORCE_MODELS, model.has_loads()),
            (Self::FRAGMENTS, model.has_fragments),
            (Self::LONG_STEPS, model.setup.slow_travel > 0),
            (Self::DEBRIS, model.has_debris),
            (Self::RIDER, model.worlds().any(|world| world.rider != NONE)),
            (Self::MATERIALS, table.len() > 1),
            (Self::WORLDS, body_types.iter().any(|body_type| body_type.world > 0)),
            (Self::ONE_BODY_TYPE, body_types.len() == 1 + usize::from(model.world.ground != NONE)),
            (Self::FEW_BODY_TYPES, body_types.len() <= 3),
            (Self::TWO_BODY_TYPES, body_types.len() <= 2),
            (Self::MESHES, model.has(MESH)),
            (Self::CONVEYORS, model.has(CONVEYOR)),
            (Self::PERIOD, model.period.is_periodic()),
            (Self::VACANCIES, model.has_vacancies),
            (Self::TWISTING, twists),
            (Self::COMPLIANT, model.has(COMPLIANT)),
            (Self::FOAM, model.has(FOAM)),
            (Self::MEASURED, model.has(MEASURED)),
            (Self::JOINED, model.has(JOINED)),
            (Self::WATCH, model.has_loose_boxes && model.most_bodies() >= LEAST_WATCHED),
        ];
        let features: Self =
            features.into_iter().filter_map(|(feature, is_present)| is_present.then_some(feature)).collect();
        let harmless = Self::SPHERES
            | Self::SLEEP
            | Self::DITHER
            | Self::PERIOD
            | Self::FORCE_MODELS
            | Self::MATERIALS
            | Self::WORLDS
            | Self::ONE_BODY_TYPE
            | Self::FEW_BODY_TYPES
            | Self::TWO_BODY_TYPES;
        if harmless.contains(features) { features | Self::SPHERE_KERNEL } else { features }
    }

    /// Those that choose between formulas, or say what is recorded.
    pub(super) fn arithmetic(self) -> u64 {
        self.bits() % Self::CHUNKS.bits()
    }

    pub(super) fn as_wgsl(self) -> String {
        Self::all().iter_names().map(|(name, each)| format!("const HAS_{name} = {};\n", self.contains(each))).collect()
    }
}
