//! The manual page and the shells' completions, which are made from the flags. `UPDATE=1 cargo test manual` writes
//! them anew.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::flags::Flags;

#[test]
fn manual_and_completions_are_current() {
    let mut page = Vec::new();
    clap_mangen::Man::new(Flags::command()).render(&mut page).unwrap();
    let mut files = vec![("man/granula.1", page)];
    let shells = [
        ("completions/granula.bash", Shell::Bash),
        ("completions/_granula", Shell::Zsh),
        ("completions/granula.fish", Shell::Fish),
    ];
    for (name, shell) in shells {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Flags::command(), "granula", &mut script);
        files.push((name, script));
    }
    for (name, content) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name);
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(&path, &content).unwrap();
        }
        assert!(std::fs::read(&path).unwrap() == content, "{name} is out of date");
    }
}
