//! The `teralife` program.

fn main() -> std::process::ExitCode {
    teralife::program()
}
