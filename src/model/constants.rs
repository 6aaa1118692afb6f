//! Constants that the shaders and their twins share. Each shader begins with this list, written as WGSL.

pub(crate) use super::flags::*;

/// Declares constants, and `as_wgsl`, which declares the same ones in WGSL.
macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident: $type:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: $type = $value;)*

        pub(crate) fn as_wgsl() -> String {
            [$(format!("const {}: {} = {:?};\n", stringify!($name), stringify!($type), $name)),*].concat()
        }
    };
}
pub(crate) use shared_constants;

shared_constants! {
    /// No body. As the second of a pair it is the ground, which so sorts after every id.
    NONE: u32 = u32::MAX;

    /// A force chain goes on through a contact whose normal is within 60 degrees of its first.
    CHAIN_COSINE: f32 = 0.5;
    /// A mat that is pressed through this share of its thickness has no cushioning left.
    MAT_STROKE: f32 = 0.9;
    /// The most bodies in a force chain.
    LONGEST_CHAIN: u32 = 256;
    /// Braking and compression are summed in whole numbers of this many m/s2, so that the order changes nothing.
    BRAKING_UNIT: f32 = 1.0 / 4096.0;

    /// In `Pair::face`: the face is b's. The bits below are one plus the face's number, from +x, -x, +y to -z.
    FACE_OF_B: u32 = 8;
    /// Depth is measured across two edges.
    CROSSED: u32 = 16;
    /// A small body has pierced a box.
    PIERCED: u32 = 32;
    /// A slow fragment began it, so it is as soft as the long step needs. It stays so until the two part, and so keeps its
    /// energy whichever step the fragment takes.
    SOFTENED: u32 = 64;
    /// It began on a mat's foam, and not on its underside. It keeps that law until the two part.
    ON_FOAM: u32 = 128;
    /// The face of a tile that looks along its own y.
    TOP_FACE: u32 = 3;
    /// On a mesh, the face is one of these two: a box meets a whole plane; or the contact is any other. Above this many bits it
    /// holds its normal.
    ON_PLANE: u32 = 1;
    ON_EDGES: u32 = 2;
    NORMAL_SHIFT: u32 = 8;
    /// The pairs that a body has with each mesh that it is near, and so the most contacts. Their children count from 1.
    MESH_CONTACTS: u32 = 4;
    /// A contact with a mesh goes on from one of the last step whose normal has the first cosine to its own, rather than begin
    /// afresh. From the second it also keeps that one's side of the mesh, and its law.
    NEW_CONTACT_COSINE: f32 = 0.7;
    SAME_CONTACT_COSINE: f32 = 0.9;
    /// The triangles of one contact with a box have normals within 20 degrees of the first's.
    CLUSTER_COSINE: f32 = 0.94;
    /// Triangles lie in one plane if their normals differ by less than this, and their heights by this share of the box.
    COPLANAR_SHARE: f32 = 2e-5;
    /// They are a whole plane to a box if they cover this share of its section. One that lies under all of it has the second area.
    COVERED_SHARE: f32 = 0.999;
    FAR_AREA: f32 = 1e12;
    /// A point of a mesh is no second contact unless it is this share of a sphere's radius in front of the first. Normals that
    /// are within 2.5 degrees so count as one.
    HIDING_SHARE: f32 = 1e-3;
    /// A centre can have gone behind a triangle by the body's greatest overlap, less this share of its reach.
    BEHIND_MARGIN: f32 = 0.1;
    /// The `Instance::shape` of a mesh.
    MESH_SHAPE: u32 = 2;
    /// One, in the fixed point of a triangle's normal; and the longest line, in units, that can be multiplied by it.
    NORMAL_ONE: i32 = 1 << 10;
    LONGEST_CROSSING: i32 = 1 << 19;
    /// The sign, the exponent and the first 11 digits of an f32.
    HIGH_BITS: u32 = 0xffff_f000;
    /// In `BodyType::seams`, the bit of the first face.
    COVERED: u32 = 1 << 12;

    /// A touch is a hit if the two close faster than this, in m/s.
    HIT_SPEED: f32 = 0.1;
    /// A body lands on a face, and wheels bear on one, whose slope has at least this cosine.
    FLOOR_COSINE: f32 = 0.5;
    /// The DDESB's hazardous fragment, in J.
    HAZARDOUS_ENERGY: f32 = 79.0;

    /// A piece of debris strikes a body in flight, and does not just jostle it, if they close at this share of its own speed.
    STRIKING_SHARE: f32 = 0.5;
    /// No real fragment is perfectly round or sharp. These are its rolling friction, where the materials give none, and the
    /// least radius of its patch over its half-thickness. Both are assumed, and low, so that they lengthen its range.
    FRAGMENT_ROLLING: f32 = 0.1;
    FRAGMENT_BLUNTNESS: f32 = 0.1;

    /// In m/s and Pa. Near a charge a real shock is faster.
    SOUND_SPEED: f32 = 340.0;
    AMBIENT_PRESSURE: f32 = 101_325.0;
    /// Nearer than this, in m for each cube root of a kilogram, a blast grows no more.
    LEAST_SCALED_DISTANCE: f32 = 0.05;
    /// A front is taken to gain on a body by at least this share of its own speed.
    LEAST_CLOSING: f32 = 0.1;
    /// The rays that find how much of one face is sheltered: a bit for each in a word.
    FACE_RAYS: u32 = 32;
    /// A body that stops a ray is grown by this share of the thinner one's half-thickness.
    SEAM: f32 = 1e-3;
    /// The light buffer's levels, and the power of two that is the side of its finest cells, in m or in radians.
    SHADOW_LEVELS: u32 = 32;
    FINEST_SHADOW: i32 = -16;
    /// A body's rays search together on this many levels below its own. On finer ones, each searches its own cells.
    SHARED_LEVELS: u32 = 2;

    // Setup::integrator.
    SEMI_IMPLICIT: u32 = 0;
    EULER: u32 = 1;
    VERLET: u32 = 2;
    /// In m3 / (kg s2).
    GRAVITATION: f32 = 6.674e-11;
    /// A vector that is shorter than this has no direction.
    TINY: f32 = 1e-18;
    /// A force model's work is rounded to this part of a quantum in each step, as no body keeps its remainder.
    FINE_QUANTA: f32 = 65536.0;

    /// 2^32 over the golden ratio. Its multiples spread more evenly over a word than any other number's.
    GOLDEN_WORD: u32 = 2_654_435_769;

    // The causes of a fault.
    NOT_FINITE: u32 = 0;
    TOO_FAST: u32 = 1;
    OUT_OF_WORLD: u32 = 2;
    CROWDED: u32 = 3;
    /// In m/s: ten times the fastest start that a scenario may ask for.
    SPEED_LIMIT: f32 = 1e5;
    /// In position units. Differences of padded bounds then fit in an i32.
    WORLD_LIMIT: i32 = 1 << 29;

    /// A body's bounds are padded for this many steps at its present speed. A power of two, so that it rounds nothing.
    PADDING_STEPS: f32 = 32.0;
    /// How far rounding may move one body against another, as a share of their sizes, with room to spare.
    ROUNDING: f32 = 1e-6;
    /// A body's displacement bound counts a turn as the arc at this many times its half-diagonal.
    SWEEP: f32 = 4.0;
    /// A displacement bound has this many ticks in a position unit. A tick is then about a rounding of the smallest body's size.
    TICKS: f32 = 65536.0;
    /// A longer gap counts as this many ticks, and a longer move as twice that. So differences fit in an i32.
    LONGEST_GAP: f32 = (1 << 27) as f32;
    /// A box with at most this many links cannot buckle unless one contact bears this share of what would buckle it. So few
    /// boxes need to be judged.
    FEW_LINKS: u32 = 32;
    /// Each body's spent energy moves to the fixed-point totals at every multiple of this step.
    FOLD_STEPS: u32 = 64;
    /// The steps that a fragment in free flight takes as one. A power of two. A longer macro step would need more room round it.
    MACRO_STEP: u32 = 64;
    /// The steps that a slow fragment takes as one. It divides the macro step.
    LONG_STEP: u32 = 8;
    /// The most that a fragment in free flight with unequal moments of inertia turns at once, in radians.
    TUMBLE: f32 = 0.05;

    /// A body may sleep below this speed, in m/s, and below this many of its radii a second.
    SLEEP_SPEED: f32 = 1e-3;
    SLEEP_RATE: f32 = 0.01;
    /// It falls asleep if its net force is under the first share of its weight, and wakes if it is over the second.
    /// Waking at 20% spares only a twentieth of the bodies in a large landing.
    SLEEPING_SHARE: f32 = 0.01;
    WAKING_SHARE: f32 = 0.02;
    /// A force under this share of its weight counts as none, even where nothing could hold it.
    UNHELD_SHARE: f32 = 1e-4;
    /// A fragment may sleep below this speed, this many times sooner, and with those shares this many times greater. It
    /// rests on a contact so stiff that rounding its depth changes the force by a percent of its weight. A force that
    /// supplies energy gets no such slack.
    FRAGMENT_SLEEP_SPEED: f32 = 0.01;
    FRAGMENT_HASTE: u32 = 4;
    FRAGMENT_SLACK: f32 = 25.0;

    /// Boxes collide at this share of their size, so that those set side by side do not touch by rounding.
    CLEARANCE: f32 = 1.0 - 1.0 / 1_048_576.0;
    /// Two edges that overlap by less than this share of the smaller box do not touch. Without it, each box of a
    /// lattice touches its diagonal neighbours, and a sliding box trips on every seam.
    CHAMFER: f32 = 1e-3;
    /// A face reaches this share of the smaller box past its edges, so that flush sides give no sideways push.
    LIP: f32 = 1e-4;
    /// Another face takes over when the overlap's centroid is this much nearer to it.
    FACE_MARGIN: f32 = 0.98;
    /// A contact begins on a face whose normal has at least this cosine to the axis of least overlap. Some face has 0.577.
    FACING_COSINE: f32 = 0.5;
    /// Boxes whose axes agree to this cosine, which is to rounding, are parted by a face's normal if by any axis.
    SQUARE_COSINE: f32 = 0.999_999_9;
    /// The least force and area of a patch whose faces cancel, as a share of their sum without signs. It is far above rounding.
    CANCELLED_SHARE: f32 = 1e-3;
    /// The cosine of the greatest tilt, 0.02 rad, of a flat contact.
    FLAT_COSINE: f32 = 0.9998;
    /// In a flat contact, twist moves an edge by at most this share of the patch's width.
    FLAT_TWIST: f32 = 0.01;
    /// A rigid contact has half its full stiffness where its patch is this share of a whole face.
    SMALL_PATCH: f32 = 1e-4;
    /// The stiffness of a rigid corner, and so of two crossed edges, over that of a face.
    CORNER_SHARE: f32 = 0.25;
    /// Two edges begin to count as crossed where their common normal has less than the first cosine to every face's, and
    /// stop at the second.
    CROSSING_COSINE: f32 = 0.9;
    UNCROSSING_COSINE: f32 = 0.98;
    /// Edges are parallel if the sine of their angle, squared, is under this.
    PARALLEL_SINE_SQUARED: f32 = 0.01;
    /// Each seam is moved by this share of a sphere's radius, so that a sphere right over it has one contact and not two.
    SEAM_SHIFT: f32 = 1e-3;
    /// For that test a box is this many times its size, so that rounding leaves no crack between two.
    SEAM_COVER: f32 = 1.0 + 1.0 / 262_144.0;
    /// A body's bounds allow for its greatest overlap once that is this many times its least half-size. At two it could
    /// be wholly behind a thin plate that it still bears on.
    DEEP_OVERLAP: f32 = 1.5;

    /// The angular frequency of a rigid contact, times the step. An impact lasts 16 steps.
    RIGID_RATE: f32 = 0.2;
    /// The greatest angular frequency of any contact, times the step. A chain of them is then stable.
    STABLE_RATE: f32 = 0.9;
    /// The same for a tile, which has contacts on both its sides and joints as well; and its share of the cap on a dashpot.
    TILE_RATE: f32 = 0.5;
    TILE_DAMPING: f32 = 0.5;
    /// A body lies on a tile, and so meets none of its inner sides, while it has sunk in by under this share of its own half-thickness.
    LYING_DEPTH: f32 = 0.5;
    /// A contact with a tile that begins deeper than this share of the tile's side takes that depth as a permanent set. One that
    /// slides in from the next tile would else gain energy.
    DEEP_START: f32 = 0.005;
    /// The `seams` of a tile with another at each side: the edges along x and z, and the faces toward them.
    ALL_SIDES: u32 = 0xf0f | 0x33 << 12;
    /// The room for the lines of stress curves, and for the pairs that joints keep from colliding. Each fills 16 KiB.
    CURVE_LINES: u32 = 1024;
    JOINED_PAIRS: u32 = 1024;
    /// The air in a box starts at the ambient pressure, and at this density in kg/m3. It is adiabatic, and leaves as through
    /// a sharp orifice.
    BOX_AIR_DENSITY: f32 = 1.225;
    ADIABATIC_INDEX: f32 = 1.4;
    DISCHARGE_COEFFICIENT: f32 = 0.6;
    /// The lowest bit of `VENTED`.
    VENTED_SHIFT: u32 = 10;
    /// A dashpot takes at most this share of the closing speed in a step.
    DAMPING_CAP: f32 = 0.25;
    /// Beyond this, the speed of an impact over that which its force stands for makes no difference.
    FAST_IMPACT: f32 = 1e3;
    /// In an impact, the dashpot of a contact with a box may be this many times the cap.
    IMPACT_CAP: f32 = 2.0;
    /// A body whose face is under this share of a box's is small: it meets a lid that is this share as stiff as the whole box, and
    /// may pierce it. Assumed; a clamped lid of single-wall board has 1% to 5% before it begins to stretch.
    SMALL_FACE: f32 = 1.0 / 16.0;
    /// Tangential over normal stiffness, for boxes and for linear spheres.
    BOX_SHEAR: f32 = 0.3;
    SPHERE_SHEAR: f32 = 2.0 / 7.0;
    /// A square's polar moment of area is its area squared over this.
    POLAR_DIVISOR: f32 = 6.0;
    /// A patch's mean radius over its radius of gyration: sqrt(3) / 2 for a line, and this much more, 2 sqrt(2) / 3 in all, for a disc.
    LINE_RADIUS: f32 = 0.866;
    DISC_RADIUS_GAIN: f32 = 0.077;
    /// The mean distance of a square's points from a line through its centre, over its side. It is the arm of the
    /// greatest couple that damps rocking.
    ROCKING_ARM: f32 = 0.25;
    /// A box has given way under a contact if that takes this share off the force. A loss across the normal takes a
    /// little by rounding alone.
    GIVING_SHARE: f32 = 1e-3;
    /// Depths that differ by less than this share are a tie, so that rounding does not choose a face.
    TIE_SHARE: f32 = 1e-3;
    /// Friction blends from static to kinetic over this slip speed, in m/s.
    SLIP_SPEED: f32 = 0.03;
    /// The force that resists a wheel's rolling, over its load. Assumed, for a tyre on a hard road.
    ROLLING_RESISTANCE: f32 = 0.015;
    /// The greatest permanent set of a contact, as a share of the box's thickness.
    SET_LIMIT: f32 = 0.45;
}
