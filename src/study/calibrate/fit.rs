//! Least squares over the unit cube: three scans that close in on the best point, each followed by Levenberg and Marquardt's method.
//!
//! The cost is rough, since a pile is chaotic. The scans find its basin, and the method its floor.

use crate::error::{Error, Result};
use itertools::{Itertools, iproduct};
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};
use std::cell::RefCell;

/// The most keys, with the primes whose roots spread a scan's points evenly.
pub(super) const PRIMES: [f64; 8] = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0];
/// After the first scan it descends from up to this many points, since two keys may trade off along a narrow valley.
const MOST_DESCENTS: usize = 6;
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
    /// For 95%. They may reach outside the cube.
    pub intervals: Vec<[f64; 2]>,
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

/// Of the differences to either side it takes the smaller, and none where they disagree in sign: a jump is no slope.
fn slopes(residuals: &Residuals, point: &Point) -> Result<DMatrix<f64>> {
    let middle = inside(point);
    let moved = |(key, side): (usize, f64)| {
        inside(&middle.map_with_location(|row, _, share| share + if row == key { side * STEP } else { 0.0 }))
    };
    let points = Vec::from_iter(iproduct!(0..point.len(), [-1.0, 1.0]).map(moved).chain([middle.clone()]));
    let found = at(residuals, &points)?;
    let slope = |key: usize| {
        let sides = [2 * key, 2 * key + 1].map(|side| (side, points[side][key] - middle[key]));
        let each = sides
            .into_iter()
            .filter(|side| side.1.abs() > STEP / 4.0)
            .map(|(side, span)| (&found[side] - &found[points.len() - 1]) / span);
        each.reduce(|a, b| a.zip_map(&b, |a, b| if a * b > 0.0 { a.abs().min(b.abs()).copysign(a) } else { 0.0 }))
    };
    Ok(DMatrix::from_columns(&Vec::from_iter((0..point.len()).filter_map(slope))))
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

/// Half of each interval, from the linear covariance; and the rise in the sum of squares that it stands for. Residuals that
/// follow each other count as fewer, by their correlation at a lag of one.
fn doubts(residuals: &Point, slopes: &DMatrix<f64>) -> (Point, f64) {
    let (count, keys) = slopes.shape();
    let lagged: f64 = residuals.iter().tuple_windows().map(|(a, b)| a * b).sum();
    let correlation = (lagged / residuals.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 0.95);
    let inflation = (1.0 + correlation) / (1.0 - correlation);
    let scatter = (residuals.norm_squared() / count.saturating_sub(keys + 1).max(1) as f64).max(LEAST_SCATTER.powi(2));
    let information = slopes.tr_mul(slopes) / (scatter * inflation) + DMatrix::identity(keys, keys);
    let covariance = information.try_inverse().unwrap_or_else(|| DMatrix::identity(keys, keys));
    // A few readings at a peak may decide a key, and they scatter more than the rest. The jackknife (HC3) allows for that.
    let mut variances = Point::zeros(keys);
    for (row, residual) in slopes.row_iter().zip(residuals) {
        let influence = &covariance * row.transpose() / (scatter * inflation);
        variances += (&influence * (residual / (1.0 - (row * &influence)[0]).max(0.1))).map(|shift| shift * shift);
    }
    // Student's t at 97.5%, as a series in one over the degrees of freedom.
    let freedom = (count as f64 / inflation - keys as f64).max(1.0);
    let quantile = 1.96 + 2.37 / freedom + 2.82 / freedom.powi(2) + 2.56 / freedom.powi(3);
    (
        covariance.diagonal().sup(&variances).map(|variance| quantile * variance.sqrt()),
        quantile * quantile * scatter * inflation,
    )
}

/// `scanned` is the points in each scan.
pub(super) fn fit(residuals: &Residuals, start: &[f64], scanned: usize) -> Result<Fit> {
    let (keys, start) = (start.len(), Point::from_column_slice(start));
    let of_point = |point: &Point| at(residuals, std::slice::from_ref(point)).map(|mut found| found.remove(0));
    let first = of_point(&start)?;
    // Each point with its sum of squares, from the best.
    let mut tried = vec![(first.norm_squared(), start.clone())];
    for (width, descents) in [(1.0, (4 * keys - 3).min(MOST_DESCENTS)), (0.3, 1), (0.08, 1)] {
        let low = tried[0].1.map(|share| (share - width / 2.0).clamp(0.0, 1.0 - width));
        let spread =
            |number: usize| &low + Point::from_fn(keys, |key, _| width * (number as f64 * PRIMES[key].sqrt()).fract());
        let points = Vec::from_iter((1..=scanned).map(spread));
        tried.extend(at(residuals, &points)?.iter().map(Point::norm_squared).zip(points));
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        for at in 0..descents {
            let (point, scatter) = (tried[at].1.clone(), (tried[at].0 / first.len() as f64).sqrt().max(LEAST_SCATTER));
            let method =
                LevenbergMarquardt::new().with_ftol(1e-3).with_xtol(1e-3).with_patience(8).with_scale_diag(false);
            let problem = method
                .minimize(Problem { residuals, start: start.clone(), point, scatter, error: RefCell::default() })
                .0;
            problem.error.take().map_or(Ok(()), Err)?;
            tried.push((of_point(&problem.point)?.norm_squared(), inside(&problem.point)));
        }
        // Distance from the start costs a little, so that chance does not move a key that has no effect.
        let scatter = tried[0].0 / first.len() as f64;
        let pulled = |each: &(f64, Point)| each.0 + scatter * (&each.1 - &start).norm_squared();
        tried.sort_by(|a, b| pulled(a).total_cmp(&pulled(b)));
    }
    let best = tried[0].1.clone();
    let left = of_point(&best)?;
    // An interval also holds every point that fits nearly as well, which may lie in another hollow.
    let (doubts, rise) = doubts(&left, &slopes(residuals, &best)?);
    let rivals = tried.iter().filter(|each| each.0 < left.norm_squared() + rise).map(|each| &each.1);
    let (low, high) =
        rivals.fold((&best - &doubts, &best + &doubts), |(low, high), point| (low.inf(point), high.sup(point)));
    Ok(Fit {
        intervals: low.iter().zip(&high).map(|(low, high)| [*low, *high]).collect(),
        best: best.as_slice().to_vec(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_has_the_interval_of_students_t_and_a_key_with_no_effect_stays_and_has_none() {
        // Ten values that alternate about 0.7, with a standard deviation of 0.1.
        let of_point =
            |point: &Vec<f64>| Vec::from_iter((0..10).map(|at| point[0] - 0.7 + 0.1 * f64::from(at % 2 * 2 - 1)));
        let Fit { best, intervals } =
            fit(&|points| Ok(points.iter().map(of_point).collect()), &[0.2, 0.4], 16).unwrap();
        let doubts = Vec::from_iter(intervals.iter().map(|[low, high]| (high - low) / 2.0));
        assert!((best[0] - 0.7).abs() < 2e-3 && (best[1] - 0.4).abs() < 0.02, "{best:?}");
        assert!(
            (doubts[0] / (2.306 * (0.1_f64 / 7.0 / 10.0).sqrt()) - 1.0).abs() < 0.01 && doubts[1] > 1.0,
            "{doubts:?}"
        );
    }
}
