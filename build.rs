#[path = "harnesses/recipes.rs"]
mod recipes;
mod vendor;

fn main() {
    if let Err(error) = vendor::build(recipes::RECIPES) {
        eprintln!("{error:#}");
        std::process::exit(1);
    }
}
