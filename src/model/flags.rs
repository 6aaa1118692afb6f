//! The flags of each record. Each set has its own type in Rust, and is a `u32` in WGSL.

/// Declares the sets, a constant for each flag, and `flags_as_wgsl`.
macro_rules! flags {
    ($($(#[$set_doc:meta])* $set:ident { $($(#[$doc:meta])* $name:ident = $value:expr;)* })*) => {
        $(
            bitflags::bitflags! {
                $(#[$set_doc])*
                #[repr(transparent)]
                #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
                pub(crate) struct $set: u32 { $(const $name = $value;)* }
            }

            impl crate::lanes::FlagBits for $set {}

            impl $set {
                /// Whether it has any of these.
                #[inline(always)]
                pub(crate) fn has(self, flags: Self) -> bool {
                    self.intersects(flags)
                }

                /// Itself if the condition holds, else none.
                #[inline(always)]
                pub(crate) fn when(self, holds: bool) -> Self {
                    if holds { self } else { Self::empty() }
                }
            }

            $($(#[$doc])* pub(crate) const $name: $set = $set::$name;)*
        )*

        pub(crate) fn flags_as_wgsl() -> String {
            [$($(format!("const {}: u32 = {};\n", stringify!($name), $name.bits())),*),*].concat()
        }
    };
}

flags! {
    /// Of a body type, and copied to its bodies' bounds.
    TypeFlags {
        /// Its shape. Each body type has one of these four.
        SPHERE = 1;
        BOX = 2048;
        PLANE = 4096;
        MESH = 65536;
        CRUSHABLE = 2;
        /// No force moves it. A body without this flag is dynamic.
        FIXED = 4;
        /// A fixed body that moves at its own velocity and spin, whatever it meets. Its work is input.
        DRIVEN = 8192;
        /// A driven body that stays put. Its velocity is that of its surface, which only friction feels.
        CONVEYOR = 131072;
        /// The same inertia about every axis, so that spin is parallel to angular momentum.
        ISOTROPIC = 8;
        /// It softens a blow: a box that crushes, until it is compacted, or a soft mat. Every other body is hard.
        CUSHION = 16;
        /// It may fall asleep.
        SLEEPS = 32;
        /// In Bounds::flags alone: they are next to sleepers that are left out of the step.
        NEAR_STORED = 64;
        /// In Bounds::flags on the GPU alone: the body has left them.
        ESCAPED = 32768;
        /// In the flags of wide bounds alone: it does not touch the ground.
        AIRBORNE = 16384;
        /// It has a name, and its hits are counted.
        TRACKED = 128;
        /// Of a cloud, or of a body that shatters. It may fly freely, and it sleeps more readily.
        FRAGMENT = 256;
        /// Part of the pile that the rider is meant to land in.
        PILED = 512;
        /// It rolls along its own x.
        WHEELED = 1024;
        /// A tile of a sheet, and one of a mat; and either.
        TILE = 1 << 18;
        FOAM = 1 << 19;
        TILED = 3 << 18;
        /// A segment of a person.
        SEGMENT = 1 << 20;
        /// It neither crushes nor is rigid.
        COMPLIANT = 7 << 18;
        /// It is in a pair that a joint keeps from colliding.
        JOINED = 1 << 21;
        /// It crushes along a curve, and not at its plateau; it traps air; and either.
        CURVED = 1 << 22;
        HOLDS_AIR = 1 << 23;
        MEASURED = 3 << 22;
        /// A number. Bodies with the same one, other than zero, do not collide: all the sheets, a person, and each mat.
        ASSEMBLY = 0xff << 24;
    }

    PoseFlags {
        STATE = 3;
        INTACT = 0;
        CRUSHING = 1;
        COMPACTED = 2;
        /// It lost size in the last step.
        SHORTENED = 4;
        /// It never wakes, and its contacts are not summed.
        STATIC = 8;
        ASLEEP = 16;
        /// It fell asleep in the last step.
        DROWSY = 32;
        /// A sleeper some of whose neighbours are left out of the step. No stored state has this flag.
        RIM = 64;
        /// It is taking this macro step as one step, and its pose and motion are those of the macro step's start.
        FREE_FLIGHT = 128;
        /// It has shattered or entered a sink, or is a fragment of a body that has not.
        ABSENT = 256;
        /// It is near nothing but the ground, and takes each `LONG_STEP` steps as one, in the last of them.
        SLOW = 512;
        /// With either, it touches nothing and a step does not move it.
        AWAY = 128 | 256;
        /// A fraction: the share of its trapped air that a crushing box has lost. One that has burst has lost it all.
        VENTED = !0 << 10;
        /// What the crush pass decides.
        CONDITION = 3 | !0 << 10;
    }

    ContactFlags {
        TOUCHING = 1;
        /// The contact has a Detail. Two spheres need none unless they resist rolling or twisting.
        DETAILED = 2;
        /// A box gave way under it in this step, so what it dissipates is crush work.
        GAVE_WAY = 4;
        /// Each lost size in the last step.
        A_SHORTENED = 8;
        B_SHORTENED = 16;
        /// So b books the work of the contact, which is else for a to book.
        A_STATIC = 32;
        /// Both bodies sleep, so the record holds until one wakes or the pairs are listed anew.
        FROZEN = 128;
        /// A sphere on a sphere or on the ground: the normal force goes through the centres, and turns neither.
        CENTRAL = 256;
        /// They did not touch in the last step.
        FRESH = 512;
    }

    /// Of a sample of the rider's trace.
    SampleFlags {
        /// Something presses on the rider.
        IN_CONTACT = 1;
        /// The pile does, directly or through hard bodies.
        ON_PILE = 2;
        /// The ground or a hard fixed body does, directly or through hard bodies.
        GROUNDED = 4;
        /// A body that cushions does, or a compacted box, directly or through hard bodies.
        ON_CUSHION = 8;
    }
}
