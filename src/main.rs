//! The `nqueens` binary.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    nqueens::cli::main(std::env::args_os().collect()).into()
}
