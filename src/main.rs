//! The `granula` program.

use base::Allocator;
use mimalloc::MiMalloc;

#[global_allocator]
static ALLOCATOR: Allocator<MiMalloc> = Allocator(MiMalloc);

fn main() -> std::process::ExitCode {
    cli::main()
}
