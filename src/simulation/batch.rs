//! Runs many independent worlds. Each gives the same bits as when it runs alone.
//!
//! On the GPU, like worlds share one set of buffers and each dispatch. On the CPU each thread takes a world at a time,
//! which keeps it in that core's cache and needs no barrier.

use super::auto::{Evidence, Job};
use super::lockstep::{self, MOST_BODIES};
use super::options::Pool;
use super::{Backend, Batch, Compiled, Options, Simulation};
use crate::error::{Error, Result};
use crate::gpu::{self, Device, MOST_WORLDS};
use crate::scenario::Scenario;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

impl Batch<'_> {
    pub(crate) fn run(&self, options: &Options) -> Result<()> {
        let threads = Pool::new(options.threads)?.run(rayon::current_num_threads);
        match Self::decided(self.count, || (self.scenario)(0), options)?.backend {
            Backend::Gpu => self.on_gpu(Device::open()?, options),
            _ => self.on_cpu(threads),
        }
    }

    /// With `Backend::Auto` decided. A study that runs in parts decides once, for the whole.
    pub(crate) fn decided(count: usize, first: impl Fn() -> Result<Scenario>, options: &Options) -> Result<Options> {
        let threads = Pool::new(options.threads)?.run(rayon::current_num_threads);
        let gains = |first: Scenario| Self::gains_from_gpu(count, &first, threads);
        let backend = match options.backend {
            Backend::Auto if count > 0 && first().is_ok_and(gains) => Backend::Gpu,
            Backend::Auto => Backend::Cpu,
            chosen => chosen,
        };
        Ok(Options { backend, ..options.clone() })
    }

    /// As if all the worlds were like the first.
    fn gains_from_gpu(count: usize, first: &Scenario, threads: usize) -> bool {
        let Ok(Compiled { model, plan, .. }) = Compiled::new(first) else { return false };
        let together = if model.has_loads() { 1 } else { count.min(MOST_WORLDS) as u32 };
        let job = Job::new(&model, plan.steps, model.setup.bodies.saturating_mul(together), threads);
        job.outlasts_starting_a_gpu()
            && gpu::best_adapter().is_some_and(|adapter| job.gains_from(&adapter, Evidence::kept()))
    }

    /// Runs one world by itself.
    fn finish(&self, index: usize, start: impl FnOnce(&Scenario) -> Result<Simulation>) -> Result<()> {
        let run = |mut simulation: Simulation| {
            while !simulation.is_finished() && !(self.is_over)(index, &simulation) {
                simulation.run_for(simulation.rest_interval().into())?;
            }
            Ok(simulation)
        };
        (self.done)(index, (self.scenario)(index).and_then(|scenario| start(&scenario)).and_then(run))
    }

    fn on_cpu(&self, threads: usize) -> Result<()> {
        let workers = threads.min(self.count);
        let options = Options { backend: Backend::Cpu, threads: Some(threads / workers.max(1)), pair_capacity: None };
        let (next, failure) = (AtomicUsize::new(0), Mutex::<Option<Error>>::new(None));
        let work = || {
            for index in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|index| *index < self.count) {
                if let Err(error) = self.finish(index, |scenario| Simulation::new(scenario, &options)) {
                    next.store(self.count, Relaxed);
                    failure.lock().get_or_insert(error);
                }
            }
        };
        std::thread::scope(|scope| (0..workers).for_each(|_| drop(scope.spawn(work))));
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn on_gpu(&self, device: Device, options: &Options) -> Result<()> {
        let options = Options { backend: Backend::Gpu, ..options.clone() };
        let alone =
            |index: usize| self.finish(index, |scenario| Simulation::beside(scenario, &options, Some(device.clone())));
        let mut next = 0;
        while next < self.count {
            let (mut alike, mut waiting, mut bodies) = (BTreeMap::<_, Vec<_>>::new(), 0, 0);
            while next < self.count && waiting < MOST_WORLDS && bodies < MOST_BODIES {
                match (self.scenario)(next).and_then(|scenario| Simulation::new(&scenario, &Backend::Cpu.into())) {
                    Ok(world) if lockstep::can_join(&world.model) => {
                        (waiting, bodies) = (waiting + 1, bodies + world.body_count());
                        alike.entry(gpu::likeness(&world.model)).or_default().push((next, world));
                    }
                    Ok(_) => alone(next)?,
                    Err(error) => (self.done)(next, Err(error))?,
                }
                next += 1;
            }
            for worlds in alike.into_values() {
                lockstep::run(self, &device, worlds)?.into_iter().try_for_each(alone)?;
            }
        }
        Ok(())
    }
}
