//! Questions about the whole project, each asked from a shell, so that nothing is kept from another.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::process::try_measure;
use crate::{Bench, median};

const RUNS: usize = 3;
const BUILT_IN: [&str; 3] = ["dead-code", "untested", "import-cycles"];

impl Bench {
    pub fn whole_project(&self, floor: Duration) {
        for name in BUILT_IN {
            self.time_query(name, &[name], RUNS, floor);
        }
        for path in ad_hoc_queries() {
            let name = path.file_stem().unwrap().to_str().unwrap();
            self.time_query(name, &["query", "-f", path.to_str().unwrap()], 1, floor);
        }
    }

    fn time_query(&self, name: &str, args: &[&str], runs: usize, floor: Duration) {
        let usages = (0..runs).map(|_| try_measure(&mut self.codalog(args)));
        let Some(usage) = usages.collect::<Option<_>>().map(median) else {
            return println!("{name:28}fails, or is stopped at a limit");
        };
        let ratio = usage.time.div_duration_f64(floor);
        println!("{name:28}{:7.2} s   {ratio:.2} x the floor", usage.time.as_secs_f64());
    }
}

fn ad_hoc_queries() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench/queries");
    let mut paths = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}
