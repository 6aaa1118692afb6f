//! The `crumple` binary.

fn main() -> std::process::ExitCode {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // With no desktop, Mesa's layer for choosing a device prints an error that is not one. Crumple chooses its own.
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    crumple::cli::main(std::env::args_os()).into()
}
