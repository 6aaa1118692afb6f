//! Where a back end's time goes.

/// The seconds in each pass, in the order in which they first ran.
#[derive(Clone, Debug, Default)]
pub(crate) struct PassTimes(pub Vec<(&'static str, f64)>);

impl PassTimes {
    pub(crate) fn add(&mut self, pass: &'static str, seconds: f64) {
        match self.0.iter_mut().find(|entry| entry.0 == pass) {
            Some(entry) => entry.1 += seconds,
            None => self.0.push((pass, seconds)),
        }
    }
}
