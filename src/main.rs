// Reuses the encoder's large buffers instead of mapping them afresh, and aligns them to cache lines.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hearken::cli::main()
}
