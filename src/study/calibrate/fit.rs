//! Least squares over the unit cube: a scan, and then Levenberg and Marquardt's method from its best point.

use crate::error::{Error, Result};
use itertools::{Itertools, iproduct};
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};
use std::cell::RefCell;

/// The most keys, with the primes whose roots spread the scan's points evenly; and its points for each key.
pub(super) const PRIMES: [f64; 8] = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0];
const SCANNED: usize = 12;
/// Half the span of a finite difference. It is wide, since a pile's answer is rough.
const STEP: f64 = 0.02;
/// The residual for each unit of distance outside the cube.
const WALL: f64 = 300.0;
/// No run of the model is taken to match a sensor more closely than this, in g.
const LEAST_SCATTER: f64 = 0.02;

type Point = DVector<f64>;
/// Gives the residuals at each of some points. It runs them side by side.
pub(super) type Residuals<'a> = dyn Fn(&[Vec<f64>]) -> Result<Vec<Vec<f64>>> + 'a;

pub(super) struct Fit {
    pub best: Vec<f64>,
    /// Half of each 95% interval.
    pub doubts: Vec<f64>,
}

struct Problem<'a> {
    residuals: &'a Residuals<'a>,
    start: Point,
    point: Point,
    /// What a residual is measured by.
    scatter: f64,
    error: RefCell<Option<Error>>,
}

fn inside(point: &Point) -> Point {
    point.map(|share| share.clamp(0.0, 1.0))
}

fn at(residuals: &Residuals, points: &[Point]) -> Result<Vec<Point>> {
    let points = Vec::from_iter(points.iter().map(|point| inside(point).as_slice().to_vec()));
    Ok(residuals(&points)?.into_iter().map(Point::from_vec).collect())
}

fn slopes(residuals: &Residuals, point: &Point) -> Result<DMatrix<f64>> {
    let moved = |(key, side): (usize, f64)| {
        inside(&inside(point).map_with_location(|row, _, share| share + if row == key { side * STEP } else { 0.0 }))
    };
    let points = Vec::from_iter(iproduct!(0..point.len(), [-1.0, 1.0]).map(moved));
    let found = at(residuals, &points)?;
    let slope =
        |key: usize| (&found[2 * key + 1] - &found[2 * key]) / (points[2 * key + 1][key] - points[2 * key][key]);
    Ok(DMatrix::from_columns(&Vec::from_iter((0..point.len()).map(slope))))
}

impl Problem<'_> {
    fn noted<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error.replace(Some(error))).ok()
    }
}

/// Below the data's residuals come a weak pull toward the start, which holds a key that has no effect, and the walls.
impl LeastSquaresProblem<f64, Dyn, Dyn> for Problem<'_> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, point: &Point) {
        self.point.copy_from(point);
    }

    fn params(&self) -> Point {
        self.point.clone()
    }

    fn residuals(&self) -> Option<Point> {
        let own = self.noted(at(self.residuals, std::slice::from_ref(&self.point)))?.pop()? / self.scatter;
        let (pull, wall) = (&self.point - &self.start, (&self.point - inside(&self.point)) * WALL);
        Some(Point::from_vec([own.as_slice(), pull.as_slice(), wall.as_slice()].concat()))
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        let own = self.noted(slopes(self.residuals, &self.point))? / self.scatter;
        let (rows, keys) = own.shape();
        let mut all = own.insert_rows(rows, 2 * keys, 0.0);
        for key in 0..keys {
            let is_outside = !(0.0..=1.0).contains(&self.point[key]);
            (all[(rows + key, key)], all[(rows + keys + key, key)]) = (1.0, if is_outside { WALL } else { 0.0 });
        }
        Some(all)
    }
}

/// From the linear covariance. Residuals that follow each other count as fewer, by their correlation at a lag of one.
fn doubts(residuals: &Point, slopes: &DMatrix<f64>) -> Vec<f64> {
    let (count, keys) = slopes.shape();
    let lagged: f64 = residuals.iter().tuple_windows().map(|(a, b)| a * b).sum();
    let correlation = (lagged / residuals.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 0.95);
    let inflation = (1.0 + correlation) / (1.0 - correlation);
    let scatter = (residuals.norm_squared() / count.saturating_sub(keys + 1).max(1) as f64).max(LEAST_SCATTER.powi(2));
    let information = slopes.tr_mul(slopes) / (scatter * inflation) + DMatrix::identity(keys, keys);
    let covariance = information.try_inverse().unwrap_or_else(|| DMatrix::identity(keys, keys));
    // Student's t at 97.5%, as a series in one over the degrees of freedom.
    let freedom = (count as f64 / inflation - keys as f64).max(1.0);
    let quantile = 1.96 + 2.37 / freedom + 2.82 / freedom.powi(2) + 2.56 / freedom.powi(3);
    covariance.diagonal().iter().map(|variance| quantile * variance.sqrt()).collect()
}

pub(super) fn fit(residuals: &Residuals, start: &[f64]) -> Result<Fit> {
    let (keys, start) = (start.len(), Point::from_column_slice(start));
    let spread = |number: usize| Point::from_fn(keys, |key, _| (0.5 + number as f64 * PRIMES[key].sqrt()).fract());
    let points = Vec::from_iter([start.clone()].into_iter().chain((1..SCANNED * keys).map(spread)));
    let costs = Vec::from_iter(at(residuals, &points)?.iter().map(|own| own.norm() / (own.len() as f64).sqrt()));
    let best = costs.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap_or_default();
    let mut problem =
        Problem { residuals, start, point: points[best].clone(), scatter: costs[best], error: RefCell::default() };
    // The second descent weighs the data by the scatter that the first leaves.
    for _ in 0..2 {
        problem.scatter = problem.scatter.max(LEAST_SCATTER);
        let method = LevenbergMarquardt::new().with_ftol(1e-3).with_xtol(1e-3).with_patience(6).with_stepbound(0.3);
        problem = method.with_scale_diag(false).minimize(problem).0;
        problem.error.take().map_or(Ok(()), Err)?;
        let left = at(residuals, std::slice::from_ref(&problem.point))?.remove(0);
        problem.scatter = left.norm() / (left.len() as f64).sqrt();
    }
    let best = inside(&problem.point);
    let left = at(residuals, std::slice::from_ref(&best))?.remove(0);
    Ok(Fit { doubts: doubts(&left, &slopes(residuals, &best)?), best: best.as_slice().to_vec() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_has_the_interval_of_students_t_and_a_key_with_no_effect_stays_and_has_none() {
        // Ten values that alternate about 0.7, with a standard deviation of 0.1.
        let of_point =
            |point: &Vec<f64>| Vec::from_iter((0..10).map(|at| point[0] - 0.7 + 0.1 * f64::from(at % 2 * 2 - 1)));
        let Fit { best, doubts } = fit(&|points| Ok(points.iter().map(of_point).collect()), &[0.2, 0.4]).unwrap();
        assert!((best[0] - 0.7).abs() < 2e-3 && (best[1] - 0.4).abs() < 0.02, "{best:?}");
        assert!(
            (doubts[0] / (2.306 * (0.1_f64 / 7.0 / 10.0).sqrt()) - 1.0).abs() < 0.01 && doubts[1] > 1.0,
            "{doubts:?}"
        );
    }
}
