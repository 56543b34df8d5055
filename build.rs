mod vendor;

fn main() {
    if let Err(error) = vendor::build() {
        eprintln!("{error:#}");
        std::process::exit(1);
    }
}
