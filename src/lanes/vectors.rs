//! Vectors, matrices and quaternions, one to a lane.

use super::*;

#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

/// Signed integers.
#[derive(Clone, Copy)]
pub(crate) struct Cells<S: Simd> {
    pub x: Words<S>,
    pub y: Words<S>,
    pub z: Words<S>,
}

/// The columns of a matrix.
#[derive(Clone, Copy)]
pub(crate) struct Matrices<S: Simd>(pub [Vectors<S>; 3]);

/// The vector part of a quaternion, and then w.
#[derive(Clone, Copy)]
pub(crate) struct Quaternions<S: Simd>(pub Vectors<S>, pub Floats<S>);

/// The same expression of each component.
macro_rules! each {
    (|$($name:ident),+| $value:expr) => {
        Vectors {
            x: { $(let $name = $name.x;)+ $value },
            y: { $(let $name = $name.y;)+ $value },
            z: { $(let $name = $name.z;)+ $value },
        }
    };
}
pub(crate) use each;

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for Vectors<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let own = self;
                each!(|own, other| own.$method(other))
            }
        }
        operators!(@scalar $trait $method Floats<S>);
        operators!(@scalar $trait $method f32);
    )*};
    (@scalar $trait:ident $method:ident $type:ty) => {
        impl<S: Simd> $trait<$type> for Vectors<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: $type) -> Self {
                let own = self;
                each!(|own| own.$method(other))
            }
        }
    };
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<S: Simd> AddAssign for Vectors<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

choice!(Vectors { x, y, z });

impl<S: Simd> Choice<S> for Quaternions<S> {
    #[inline(always)]
    fn choose(mask: Mask<S>, chosen: Self, other: Self) -> Self {
        Self(mask.select(chosen.0, other.0), mask.select(chosen.1, other.1))
    }
}

impl<S: Simd> Choice<S> for Matrices<S> {
    #[inline(always)]
    fn choose(mask: Mask<S>, Self(chosen): Self, Self(other): Self) -> Self {
        Self([mask.select(chosen[0], other[0]), mask.select(chosen[1], other[1]), mask.select(chosen[2], other[2])])
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub(crate) fn all(value: Floats<S>) -> Self {
        Self { x: value, y: value, z: value }
    }

    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        let own = self;
        each!(|own, other| own.min(other))
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        let own = self;
        each!(|own, other| own.max(other))
    }

    #[inline(always)]
    pub(crate) fn only(self, mask: Mask<S>) -> Self {
        Self { x: only(mask, self.x), y: only(mask, self.y), z: only(mask, self.z) }
    }

    /// Negated where the mask holds.
    #[inline(always)]
    pub(crate) fn negated(self, mask: Mask<S>) -> Self {
        let (own, sign) = (self, mask.bits_where(1 << 31));
        each!(|own| (own.words() ^ sign).floats())
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> Floats<S> {
        self.x + self.y + self.z
    }

    #[inline(always)]
    pub(crate) fn product(self) -> Floats<S> {
        self.x * self.y * self.z
    }

    #[inline(always)]
    pub(crate) fn least(self) -> Floats<S> {
        self.x.min(self.y).min(self.z)
    }

    #[inline(always)]
    pub(crate) fn greatest(self) -> Floats<S> {
        self.x.max(self.y).max(self.z)
    }

    /// One on the axis of the greatest part, and zero on the others.
    #[inline(always)]
    pub(crate) fn greatest_axis(self) -> Self {
        let (most, one) = (self.greatest(), splat(self.x.simd, 1.0));
        let (is_x, is_y) = (self.x.equals(most), self.y.equals(most));
        Self { x: only(is_x, one), y: only(!is_x & is_y, one), z: only(!is_x & !is_y, one) }
    }

    #[inline(always)]
    pub(crate) fn median(self) -> Floats<S> {
        self.x.min(self.y).max(self.x.max(self.y).min(self.z))
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Floats<S> {
        (self * other).sum()
    }

    #[inline(always)]
    pub(crate) fn squared(self) -> Floats<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub(crate) fn length(self) -> Floats<S> {
        self.squared().sqrt()
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

impl<S: Simd> Matrices<S> {
    #[inline(always)]
    pub(crate) fn times(&self, vector: Vectors<S>) -> Vectors<S> {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    #[inline(always)]
    pub(crate) fn transposed(&self) -> Self {
        let [a, b, c] = self.0;
        Self([
            Vectors { x: a.x, y: b.x, z: c.x },
            Vectors { x: a.y, y: b.y, z: c.y },
            Vectors { x: a.z, y: b.z, z: c.z },
        ])
    }

    #[inline(always)]
    pub(crate) fn abs(&self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }
}

impl<S: Simd> Quaternions<S> {
    #[inline(always)]
    pub(crate) fn conjugate(self) -> Self {
        Self(-self.0, self.1)
    }

    #[inline(always)]
    pub(crate) fn rotate(self, vector: Vectors<S>) -> Vectors<S> {
        let Self(axis, w) = self;
        vector * (w * w - axis.squared()) + axis * (vector.dot(axis) * 2.0) + axis.cross(vector) * (w * 2.0)
    }

    /// The turn `first`, and then this one.
    #[inline(always)]
    pub(crate) fn after(self, first: Self) -> Self {
        let (Self(a, aw), Self(b, bw)) = (self, first);
        let vector = Vectors {
            x: (aw * b.x + a.x * bw) + (a.y * b.z - a.z * b.y),
            y: (aw * b.y - a.x * b.z) + (a.y * bw + a.z * b.x),
            z: (aw * b.z + a.x * b.y) + (a.z * bw - a.y * b.x),
        };
        Self(vector, (aw * bw - a.x * b.x) - (a.y * b.y + a.z * b.z))
    }

    #[inline(always)]
    pub(crate) fn normalized(self) -> Self {
        let (squares, w) = (self.0 * self.0, self.1);
        let length = ((squares.x + squares.z) + (squares.y + w * w)).sqrt();
        Self(self.0 / length, w / length)
    }

    #[inline(always)]
    pub(crate) fn axes(self) -> Matrices<S> {
        let (twice, one) = (self.0 + self.0, splat(self.1.simd, 1.0));
        let (x, y, z, w) = (twice * self.0.x, twice * self.0.y, twice * self.0.z, twice * self.1);
        Matrices([
            Vectors { x: one - (y.y + z.z), y: x.y + w.z, z: x.z - w.y },
            Vectors { x: x.y - w.z, y: one - (x.x + z.z), z: y.z + w.x },
            Vectors { x: x.z + w.y, y: y.z - w.x, z: one - (x.x + y.y) },
        ])
    }
}
