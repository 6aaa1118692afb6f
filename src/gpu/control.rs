//! What the host and `shaders/schedule.wgsl` tell each other, and the constants that only the GPU needs.

use crate::model::constants::{PoseFlags, shared_constants};
use crate::model::layout::Link;
use crate::model::record::{Atomic, records};
use glam::{IVec3, Vec3};

/// The most that share a set of buffers.
pub(crate) const MOST_WORLDS: usize = 256;
/// In the totals of one world. A shader counts those of all.
pub(super) const SPENT_WORDS: usize = size_of::<crate::model::Totals>() / 4;

shared_constants! {
    GROUP_SIZE: u32 = 64;
    /// The workgroups in one row of a two-dimensional dispatch. A dimension holds at most 65,535.
    ROW_GROUPS: u32 = 32768;
    /// A workgroup of `watch.wgsl`, and the pairs that it takes. Two words for each must fit in 16 KiB.
    WATCH_GROUP_SIZE: u32 = 256;
    WATCH_RUN: u32 = 1792;
    /// The words before a list's items: its workgroups in x, y and z, and its length.
    LIST_HEAD: u32 = 4;
    SCAN_BLOCK: u32 = 2048;
    /// The most links or neighbours that one invocation walks. It may walk them three times, and Debian's software
    /// adapter silently ends an invocation's loops after 65,535 iterations in all.
    MAX_WALK: u32 = 20000;
    /// The rider's samples that the device holds, and so the most steps between read-backs.
    TRACE_LENGTH: u32 = 1024;

    /// The links that each row has to spare for incremental searches, and the most bodies that those take between whole ones.
    SPARE_LINKS: u32 = 4;
    MOST_MOVED: u32 = 4096;
    /// `Status::escaped`, when only a whole search will do.
    ALL_ESCAPED: u32 = 1 << 30;

    // The entries of the schedule: each is the size of one or more indirect dispatches.
    PAIRS: u32 = 0;
    BODIES: u32 = 1;
    CHUNKS: u32 = 2;
    CLEAR: u32 = 3;
    SEARCH_BODIES: u32 = 4;
    BUCKET_BLOCKS: u32 = 5;
    ROW_BLOCKS: u32 = 6;
    SPINE: u32 = 7;
    FILL_PAIRS: u32 = 8;
    FILL_LINKS: u32 = 9;
    WATCHES: u32 = 10;
    SAVE_LINKS: u32 = 11;
    INCREMENTAL_BODIES: u32 = 12;
    INCREMENTAL_ESCAPED: u32 = 13;
    DISPATCHES: u32 = 14;

    // `Watch::kind`. A pair that touches has one of the first four classes, by what it needed in the last step.
    FLAT: u32 = 0;
    OTHER_SHAPES: u32 = 1;
    CLIPPED: u32 = 2;
    /// It was clipped by a side too.
    OVERHANGING: u32 = 3;
    CLASSES: u32 = 4;
    /// It waits until its bodies have moved.
    APART: u32 = 4;
    /// It is to be looked at again.
    DUE: u32 = 5;
    /// It is with a mesh, and waits until the meshes pass finds that it touches.
    IDLE: u32 = 6;
}

records! {
    Status {
        /// How many bodies have left their bounds.
        escaped: Atomic,
        /// Four times a body's id plus the cause, or NONE.
        fault: Atomic,
        /// A bit for each level of the grid that has a body.
        levels: Atomic,
        /// The pairs that this search has found so far.
        found: Atomic,
        /// The pairs that the buffers can hold.
        capacity: u32,
        /// The pairs in the list.
        pairs: u32,
        /// The pairs that did not fit. The device halts until the host has made room and cleared this.
        wanted: u32,
        /// The whole searches so far, and the incremental ones.
        rebuilds: u32,
        increments: u32,
        /// The bodies that incremental searches have padded anew since the last whole one.
        moved: Atomic,
        /// In each row. Zero if every search is to be whole.
        spare_links: u32,
        /// Whether a step has run since the last whole search.
        has_stepped: u32,
        /// Whether an awake body is next to sleepers that are left out. The device halts until the host adds them.
        strayed: Atomic,
        /// The dispatches of `schedule.wgsl` that have run; one ends each step. The host counts those that it has sent.
        scheduled: u32,
        /// Whether the force models let fragments take longer steps in the coming macro step.
        is_steady: u32,
        /// Whether the rows of links are still those of the bodies' former slots.
        is_sorted_anew: u32,
        /// The low and high words of each total of `State::spent`. Those of any further worlds follow.
        spent: [Atomic; SPENT_WORDS],
    }

    /// All that a step reads of a pair that is apart.
    Watch {
        a: u32,
        b: u32,
        /// It cannot touch until the sum of its bodies' displacement bounds reaches this.
        due: u32,
        kind: u32,
    }

    /// What the sphere kernel reads of a partner.
    Sphere {
        cell: IVec3,
        body_type: u32,
        offset: Vec3,
        flags: PoseFlags,
        velocity: Vec3,
        spare_0: u32,
        spin: Vec3,
        spare_1: u32,
    }

    /// The sphere kernel's copy of a link, with the history of its pair.
    Neighbour {
        friction: Vec3,
        /// Its slot, with the marks that `spheres.wgsl` names.
        partner: u32,
    }

    /// The sums over one block of bodies and one of pairs.
    BlockAudit {
        held: f32,
        potential: f32,
        sleepers: u32,
        last_moved: u32,
    }

    /// A link in its row, but not yet in order.
    LooseLink {
        link: Link,
        row: u32,
    }
}
