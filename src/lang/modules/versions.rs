//! Tells when a package of the project cannot be the version that a dependency asks for.

/// The leading numbers of `1.2.3`, `1.2`, `1.x` or `1.2.3-beta`.
fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).take(3).map_while(|part| part.parse().ok()).collect()
}

/// Whether `version` may meet a requirement. Only `^`, `~` and `=` are judged, and a bare version,
/// which has the sign `default`: any other range is taken to fit.
pub fn may_fit(requirement: &str, default: char, version: &str) -> bool {
    let requirement = requirement.trim();
    if requirement.contains([' ', ',', '|']) {
        return true;
    }
    let sign = requirement.chars().next().filter(|sign| "^~=".contains(*sign));
    let wanted = numbers(requirement.trim_start_matches(['^', '~', '=']));
    let found = numbers(version);
    if wanted.is_empty() || found.len() < 3 {
        return true;
    }
    let fixed = match sign.unwrap_or(default) {
        '^' => wanted.iter().position(|&number| number != 0).map_or(3, |first| first + 1),
        '~' => 2,
        _ => 3,
    };
    let fixed = fixed.min(wanted.len());
    found[..fixed] == wanted[..fixed] && found >= wanted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caret_fixes_the_first_number_that_is_not_zero() {
        assert!(may_fit("^1.2.0", '=', "1.9.0"));
        assert!(!may_fit("^1.2.0", '=', "1.1.9"));
        assert!(!may_fit("^1.2.0", '=', "2.0.0"));
        assert!(may_fit("0.4", '^', "0.4.22"));
        assert!(!may_fit("0.4", '^', "0.5.0"));
    }

    #[test]
    fn a_bare_version_means_what_the_tool_says() {
        assert!(may_fit("1.2.0", '^', "1.3.0"));
        assert!(!may_fit("1.2.0", '=', "1.3.0"));
        assert!(may_fit("1.x", '=', "1.3.0"));
        assert!(!may_fit("~1.2", '=', "1.3.0"));
    }

    #[test]
    fn what_is_not_understood_fits() {
        for requirement in ["*", "", ">=3", "^1 || ^2", "latest"] {
            assert!(may_fit(requirement, '=', "2.0.0"), "{requirement}");
        }
        assert!(may_fit("^1.0.0", '=', ""));
    }
}
