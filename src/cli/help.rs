//! The command's own help: its commands by job, an example of each, and the page of limits.

use clap::{Arg, ArgAction, Args, Command};

use super::limits::LimitArguments;

struct Job {
    title: &'static str,
    /// Each begins with its command's name.
    examples: &'static [&'static str],
}

const JOBS: &[Job] = &[
    Job {
        title: "Compare parsers",
        examples: &[
            "serve --addr 127.0.0.1:8080",
            "run gold.conllu small spacy:en_core_web_sm --output out",
            "eval gold.conllu ours.conllu baseline.conllu",
            "agree first.conllu second.conllu",
            "suite gold/ ours/ baseline/ --format latex",
            "brackets gold.mrg ours.mrg",
        ],
    },
    Job {
        title: "Look at errors",
        examples: &[
            "search gold.conllu ours.conllu --query 'label=obl and wrong(ours)'",
            "diff gold.conllu ours.conllu --sentence 7 --output tree.svg",
            "chart gold.conllu ours.conllu baseline.conllu --output scores.pdf",
        ],
    },
    Job {
        title: "Make trees and roles",
        examples: &[
            "parse news.txt > news.conllu",
            "convert output.json > output.conllu",
            "ensemble first.conllu second.conllu third.conllu > voted.conllu",
            "srl label news.conllu",
            "parser train recipe.toml",
        ],
    },
    Job {
        title: "Look after an installation",
        examples: &[
            "doctor",
            "backup copy.sqlite",
            "completions bash > ~/.local/share/bash-completion/completions/parselens",
        ],
    },
];

fn limits_page() -> Command {
    LimitArguments::augment_args(Command::new("limits"))
        .about("Every command that reads files takes these options. Input beyond a limit is refused.")
        .override_usage("parselens COMMAND [OPTIONS]")
        .mut_args(|limit| limit.hide(false))
        .arg_required_else_help(true)
        .hide(true)
}

pub fn with_help(mut command: Command) -> Command {
    let mut listing = String::new();
    for job in JOBS {
        listing += &format!("{}:\n", job.title);
        for example in job.examples {
            let name = example.split(' ').next().unwrap_or_default();
            command = command.mut_subcommand(name, |subcommand| {
                listing += &format!("  {name:<12} {}\n", subcommand.get_about().unwrap_or_default());
                subcommand.after_help(format!("Example: parselens {example}"))
            });
        }
        listing.push('\n');
    }
    listing += "`parselens help COMMAND` describes one, and `parselens help limits` lists the limits on input.";
    let template =
        format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}\n\nOptions:\n{{options}}{{after-help}}");
    // With the meaning of every value, its options would not fit on three screens.
    let brief = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort);
    let brief = brief.help("Print help; `parselens help eval` also says what each value means");
    let command = command.mut_subcommand("eval", |eval| eval.disable_help_flag(true).arg(brief));
    command.help_template(template).subcommand(limits_page())
}

#[cfg(test)]
mod tests {
    use super::JOBS;
    use crate::cli::command;

    #[test]
    fn every_command_is_listed_with_an_example_that_parses() {
        let examples = || JOBS.iter().flat_map(|job| job.examples);
        for subcommand in command().get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
            assert!(subcommand.get_after_help().is_some(), "{}", subcommand.get_name());
        }
        for example in examples() {
            let mut parts = example.split(" > ").next().unwrap().split('\'');
            let words = parts.next().unwrap().split_whitespace().chain(parts.next());
            command().try_get_matches_from(["parselens"].into_iter().chain(words)).expect(example);
        }
    }

    #[test]
    fn the_limits_are_listed_once_and_taken_everywhere() {
        let help = |name: &str| command().find_subcommand_mut(name).unwrap().render_long_help().to_string();
        assert!(help("limits").contains("--max-file-mib") && !help("eval").contains("--max-file-mib"));
        let asked = command().try_get_matches_from(["parselens", "eval", "--help"]).unwrap_err().to_string();
        assert!(asked.contains("--fail-worse-than") && asked.lines().count() <= 150, "{asked}");
        command().try_get_matches_from(["parselens", "eval", "gold", "ours", "--max-file-mib", "1"]).unwrap();
    }
}
