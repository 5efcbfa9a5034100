use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: parselens::memory::Allocator = parselens::memory::Allocator;

fn main() -> ExitCode {
    // SAFETY: no other thread has been started yet.
    unsafe {
        parselens_models::nn::use_one_thread_per_batch();
    }
    // A shell on Windows leaves `*.conllu` for the program to expand.
    ExitCode::from(parselens::cli::run(wild::args_os(), &parselens::cli::Launcher::of_this_binary()))
}
