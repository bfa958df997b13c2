//! What `expect` accepts, and all that it must not.

mod forms;
mod large;
mod order;
mod reruns;
mod strictness;
mod tolerance;
mod unproven;
