//! The manual: each tutorial's commands run at a small size and print what it says, and every link leads somewhere.

use std::path::{Path, PathBuf};
use std::process::Command;

/// What makes a command or a file small. Once one has applied, that tutorial's figures no longer hold.
const SMALLER: [(&str, &str); 5] = [
    ("count = [5, 20, 100]", "count = [2, 4, 6]"),
    ("--height \"9 m\"", "--height \"2 m\" --rider block --turning false --max-g 40 --trials 1 --effort 0.1"),
    ("bench --up-to 10000", "bench --up-to 1000 --backend cpu"),
    ("verify stunt --set world.duration=0.1", "verify stunt --set world.duration=0.005"),
    ("bench fall --set world.duration=0.1", "bench fall --set world.duration=0.002"),
];

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")
}

fn follow(name: &str) {
    let page = std::fs::read_to_string(docs().join(format!("tutorials/{name}.md"))).unwrap();
    let small = SMALLER.iter().fold(page.clone(), |page, (whole, small)| page.replace(whole, small));
    let (folder, mut printed, mut commands) = (tempfile::tempdir().unwrap(), String::new(), 0);
    for (language, block) in small.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        match language {
            "toml" => std::fs::write(folder.path().join(&block.lines().next().unwrap()[2..]), block).unwrap(),
            "text" if small == page => {
                block.lines().for_each(|line| assert!(printed.contains(line), "{line}\n{printed}"))
            }
            "sh" => {
                printed.clear();
                for line in block.lines() {
                    let flags = if line.starts_with("crumple render") { " --size 96x54 --fps 2" } else { "" };
                    let mut shell = Command::new("sh");
                    shell.args(["-fc", &format!("\"$0\"{}{flags}", line.strip_prefix("crumple").unwrap())]);
                    shell.arg(env!("CARGO_BIN_EXE_crumple")).current_dir(&folder).env("CRUMPLE_CACHE", folder.path());
                    let output = shell
                        .envs(["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].map(|name| (name, "")))
                        .output()
                        .unwrap();
                    // The window's flags and scenario are checked before it finds that there is no display.
                    let complaint = String::from_utf8_lossy(&output.stderr);
                    let is_window = line.starts_with("crumple view") && complaint.contains("there is no display");
                    assert!(output.status.success() || is_window, "{line}\n{complaint}");
                    printed += &String::from_utf8_lossy(&output.stdout);
                    commands += 1;
                }
            }
            _ => {}
        }
    }
    assert!(commands >= 4);
}

macro_rules! tutorials {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            follow(stringify!($name));
        }
    )*};
}

tutorials!(fall, collapse, benchmark, design, explosion, slope);

/// As GitHub and mdBook make it.
fn anchor(heading: &str) -> String {
    let kept =
        heading.trim().to_lowercase().replace(|each: char| !(each.is_alphanumeric() || " -_".contains(each)), "");
    kept.replace(' ', "-")
}

#[test]
fn every_page_is_in_the_book_and_every_link_leads_to_a_file_and_a_heading() {
    let pages = [docs(), docs().join("tutorials")].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let pages =
        Vec::from_iter(pages.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref())));
    let prose = |path: &Path| String::from_iter(std::fs::read_to_string(path).unwrap().split("```").step_by(2));
    let (summary, mut broken) = (prose(&docs().join("SUMMARY.md")), Vec::new());
    for name in pages.iter().map(|page| page.strip_prefix(docs()).unwrap().display().to_string()) {
        assert!(name == "SUMMARY.md" || summary.contains(&format!("({name})")), "{name} is not in SUMMARY.md");
    }
    for page in pages.into_iter().chain(["../README.md", "../CHANGELOG.md"].map(|name| docs().join(name))) {
        for link in prose(&page)
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                prose(&target)
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line.trim_start_matches('#')) == heading)
            };
            if !(target.exists() && (heading.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
