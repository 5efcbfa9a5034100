//! What every LaTeX export shares: a user's text stays text, the result fits the page, and it says what it needs.

pub mod picture;
pub mod table;

use unicode_bidi::{Direction, get_base_direction};
use unicode_script::{Script, UnicodeScript};

/// Whether pdfLaTeX can set a character without further packages.
fn is_usual(character: char) -> bool {
    character.is_ascii()
        || (('À'..='ÿ').contains(&character) && !"ÐðÞþ".contains(character))
        || "ĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž‘’“”–—…·£€©®°§¶¡¿".contains(character)
}

fn is_right_to_left(text: &str) -> bool {
    get_base_direction(text) == Direction::Rtl
}

/// fontspec's option for the first script whose letters join or change places, which they do only when it is named.
fn script_option(text: &str) -> String {
    use Script::*;
    let is_shaped = |script: &Script| {
        matches!(
            script,
            Arabic
                | Bengali
                | Devanagari
                | Gujarati
                | Gurmukhi
                | Hebrew
                | Kannada
                | Khmer
                | Lao
                | Malayalam
                | Myanmar
                | Oriya
                | Sinhala
                | Syriac
                | Tamil
                | Telugu
                | Thai
                | Tibetan
        )
    };
    let script = text.chars().map(|character| character.script()).find(is_shaped);
    script.map_or(String::new(), |script| format!("[Script={}]", script.full_name()))
}

/// `body` under comments that name the packages and the engine that it needs.
pub fn with_needs(packages: &str, body: &str) -> String {
    if body.chars().all(is_usual) {
        return format!("% Needs \\usepackage{{{packages}}}\n% Engine: pdfLaTeX, XeLaTeX or LuaLaTeX\n{body}");
    }
    let script = script_option(body);
    let directions = if body.contains(r"\beginR ") { "\\TeXXeTstate=1\n" } else { "" };
    format!(
        "% Needs \\usepackage{{{packages},fontspec}}\n% Engine: XeLaTeX, with a main font that has these letters, such as \\setmainfont{script}{{DejaVu Sans}}\n{directions}{body}"
    )
}

/// Shrinks a box to the width of the line, if it is wider.
pub fn within_line(content: &str) -> String {
    format!("\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{content}}}")
}

/// A paragraph that no page break parts, with a picture that is shrunk to fit the page.
pub fn unbroken(heading: &str, picture: &str) -> String {
    let height = r"\ifdim\totalheight>.85\textheight.85\textheight\else\totalheight\fi";
    let heading = if heading.is_empty() { String::new() } else { format!("\\raggedright {heading}\\par\n") };
    format!(
        "\n\\noindent\\begin{{minipage}}{{\\linewidth}}\n{heading}\\resizebox*{{!}}{{{height}}}{{{}}}\n\\end{{minipage}}\\par\\medskip\n",
        within_line(picture)
    )
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        match c {
            '\\' => escaped.push_str(r"\textbackslash{}"),
            '~' => escaped.push_str(r"\textasciitilde{}"),
            '^' => escaped.push_str(r"\textasciicircum{}"),
            '<' => escaped.push_str(r"\textless{}"),
            '>' => escaped.push_str(r"\textgreater{}"),
            '|' => escaped.push_str(r"\textbar{}"),
            '≠' => escaped.push_str(r"$\neq$"),
            '±' => escaped.push_str(r"$\pm$"),
            '†' => escaped.push_str(r"$\dagger$"),
            '×' => escaped.push_str(r"$\times$"),
            '‖' => escaped.push_str(r"$\|$"),
            '`' => escaped.push_str(r"\textasciigrave{}"),
            // tikz-dependency takes `\&` for its column separator.
            '&' => escaped.push_str(r"\symbol{38}"),
            '#' | '$' | '%' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // After a row's `\\`, these would be read as its arguments.
            '[' | ']' | '*' => escaped.extend(['{', c, '}']),
            '-' | '\'' | ',' if previous == c => escaped.extend(['{', '}', c]),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
        previous = c;
    }
    escaped
}
