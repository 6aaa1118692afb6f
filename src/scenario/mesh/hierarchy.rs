//! A bounding volume hierarchy, laid out so that a shader can walk it with no stack.

use super::Corners;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A, Vec4};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeNode, RTreeObject};
use std::ops::Range;

/// The nodes are in depth-first order, so a node's first child follows it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Node {
    pub low: Vec3,
    /// The first node that is not under this one.
    pub next: u32,
    pub high: Vec3,
    /// A leaf's triangle, and else `u32::MAX`.
    pub triangle: u32,
}

/// Its unit normal, about which the corners run anticlockwise, is in the fourth words.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Triangle([Vec4; 3]);

#[derive(Debug, Default)]
pub(crate) struct Hierarchy {
    pub nodes: Vec<Node>,
    pub triangles: Vec<Triangle>,
}

type Leaf = GeomWithData<Rectangle<[f32; 3]>, u32>;

impl Node {
    #[inline(always)]
    pub(crate) fn meets(&self, low: Vec3A, high: Vec3A) -> bool {
        let [first, last]: [Vec4; 2] = bytemuck::cast(*self);
        (Vec3A::from_vec4(first).cmple(high) & Vec3A::from_vec4(last).cmpge(low)).all()
    }
}

impl Triangle {
    /// `None` if it has no area in single precision.
    fn new(corners: &Corners) -> Option<Self> {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()?.as_vec3();
        let triangle = Self([0, 1, 2].map(|at| corners[at].as_vec3().extend(normal[at])));
        let [a, b, c] = triangle.corners().map(|corner| corner.as_dvec3());
        let width = (b - a).cross(c - a).dot(normal.into()) / a.distance(b).max(a.distance(c));
        (width > f64::from(f32::EPSILON) * a.distance(b).max(a.distance(c))).then_some(triangle)
    }

    #[inline(always)]
    pub(crate) fn corners(&self) -> [Vec3A; 3] {
        [Vec3A::from_vec4(self.0[0]), Vec3A::from_vec4(self.0[1]), Vec3A::from_vec4(self.0[2])]
    }

    #[inline(always)]
    pub(crate) fn normal(&self) -> Vec3A {
        Vec3A::new(self.0[0].w, self.0[1].w, self.0[2].w)
    }

    /// From its nearest point to a point that is `from_corners` away from its corners; and whether that is within its edges.
    #[inline(always)]
    pub(crate) fn away(&self, from_corners: [Vec3A; 3]) -> (Vec3A, bool) {
        let (corners, normal) = (self.corners(), self.normal());
        let (mut aside, mut least) = (Vec3A::ZERO, f32::MAX);
        for (at, from) in from_corners.into_iter().enumerate() {
            let edge = corners[(at + 1) % 3] - corners[at];
            if from.dot(edge.cross(normal)) > 0.0 {
                let line = from - edge * (from.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
                let line = line - normal * line.dot(normal);
                if line.length_squared() < least {
                    (aside, least) = (line, line.length_squared());
                }
            }
        }
        (aside + normal * from_corners[0].dot(normal), least == f32::MAX)
    }
}

impl Hierarchy {
    /// Triangles with no area are left out.
    pub(super) fn new(triangles: &[Corners]) -> Self {
        let triangles = Vec::from_iter(triangles.iter().filter_map(Triangle::new));
        let leaf = |(index, triangle): (u32, &Triangle)| {
            let [a, b, c] = triangle.corners();
            Leaf::new(Rectangle::from_corners(a.min(b).min(c).into(), a.max(b).max(c).into()), index)
        };
        let tree = RTree::bulk_load((0..).zip(&triangles).map(leaf).collect());
        let mut hierarchy = Self::default();
        tree.root().children().iter().for_each(|child| hierarchy.add(child, &triangles));
        hierarchy
    }

    fn add(&mut self, node: &RTreeNode<Leaf>, triangles: &[Triangle]) {
        // Testing a node over so few saves nothing, and takes room.
        if let RTreeNode::Parent(parent) = node
            && matches!(parent.children(), [_] | [RTreeNode::Leaf(_), RTreeNode::Leaf(_)])
        {
            return parent.children().iter().for_each(|child| self.add(child, triangles));
        }
        let (at, envelope) = (self.nodes.len(), node.envelope());
        self.nodes.push(Node {
            low: envelope.lower().into(),
            next: 0,
            high: envelope.upper().into(),
            triangle: u32::MAX,
        });
        match node {
            RTreeNode::Parent(parent) => parent.children().iter().for_each(|child| self.add(child, triangles)),
            RTreeNode::Leaf(leaf) => {
                self.nodes[at].triangle = self.triangles.len() as u32;
                self.triangles.push(triangles[leaf.data as usize]);
            }
        }
        self.nodes[at].next = self.nodes.len() as u32;
    }

    /// Several in one. It begins with a node for each, whose `triangle` and `next` are the range of that one's own nodes.
    pub(crate) fn joined(parts: &[&Self]) -> Self {
        let mut all = Self { nodes: vec![Node::default(); parts.len()], triangles: Vec::new() };
        for (index, part) in parts.iter().enumerate() {
            let (first, triangles) = (all.nodes.len() as u32, all.triangles.len() as u32);
            let moved = |node: &Node| Node {
                next: node.next + first,
                triangle: node.triangle.saturating_add(triangles),
                ..*node
            };
            all.nodes.extend(part.nodes.iter().map(moved));
            all.triangles.extend(&part.triangles);
            (all.nodes[index].triangle, all.nodes[index].next) = (first, all.nodes.len() as u32);
        }
        all
    }

    /// The leaves, in this range of nodes, that meet the box from `low` to `high`.
    #[inline(always)]
    pub(crate) fn leaves(&self, nodes: Range<u32>, low: Vec3A, high: Vec3A) -> impl Iterator<Item = u32> {
        let mut at = nodes.start;
        std::iter::from_fn(move || {
            while at < nodes.end {
                let (own, node) = (at, &self.nodes[at as usize]);
                let meets = node.meets(low, high);
                at = if meets { at + 1 } else { node.next };
                if meets && node.triangle != u32::MAX {
                    return Some(own);
                }
            }
            None
        })
    }

    #[inline(always)]
    pub(crate) fn triangle_of(&self, leaf: u32) -> &Triangle {
        &self.triangles[self.nodes[leaf as usize].triangle as usize]
    }

    /// The triangles of those leaves.
    pub(crate) fn near(&self, nodes: Range<u32>, low: Vec3A, high: Vec3A) -> impl Iterator<Item = &Triangle> {
        self.leaves(nodes, low, high).map(|leaf| self.triangle_of(leaf))
    }

    /// Whether any triangle is nearer than this to a point.
    pub(crate) fn is_within(&self, distance: f32, point: Vec3) -> bool {
        let point = Vec3A::from(point);
        let mut near = self.near(0..self.nodes.len() as u32, point - distance, point + distance);
        near.any(|triangle| triangle.away(triangle.corners().map(|corner| point - corner)).0.length() < distance)
    }
}
