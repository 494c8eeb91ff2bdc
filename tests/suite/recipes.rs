//! Each command of `docs/recipes.md` prints what stands under it. `UPDATE_RECIPES=1` rewrites that.

use crate::support::{Sandbox, repository};

#[test]
fn print_what_they_show() {
    let (sandbox, path) = (Sandbox::new(), repository("docs/recipes.md"));
    std::os::unix::fs::symlink(repository("demo"), sandbox.path("demo")).unwrap();
    let (page, mut expected, mut is_output) =
        (std::fs::read_to_string(&path).unwrap(), String::new(), false);
    for line in page.split_inclusive('\n') {
        if let Some(arguments) = line.strip_prefix("$ lexassoc ") {
            expected += line;
            expected +=
                &sandbox.shell(&format!("\"$0\" {arguments}")).succeeded().out.replace('\r', "");
            is_output = true;
        } else if !is_output || line.starts_with("```") {
            expected += line;
            is_output = false;
        }
    }
    if std::env::var_os("UPDATE_RECIPES").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    assert!(page.matches("$ lexassoc").count() > 15);
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
}
