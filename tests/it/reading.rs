//! Formats, the ways that people save files, and the faults that must not pass in silence.

use parselens_core::corpus::{Refusal, RefusalKind};
use parselens_core::formats::{Choices, InputFile, Limits, Side, read_treebank, write};

use crate::support::random::{Sentences, Token, for_seeds, table, treebank};
use crate::support::{self, codes, evaluate, file, gzip, report};
use parselens_core::eval::Options;

fn read(bytes: impl Into<Vec<u8>>) -> Result<parselens_core::formats::Read, Refusal> {
    read_treebank(&InputFile::new("file", bytes), &Choices::default(), Side::System { gold: None }, &Limits::DEFAULT)
}

/// The trees, as `support::conllu` takes them.
fn trees(bytes: impl Into<Vec<u8>>) -> String {
    let treebank = read(bytes).unwrap().treebank;
    let word = |word: usize| {
        format!(
            "{}/{}/{}",
            treebank.form(word),
            treebank.heads[word].id().map_or("_".to_owned(), |id| id.to_string()),
            treebank.label(word)
        )
    };
    treebank.sentences().map(|words| words.map(word).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join(" | ")
}

fn quoted(cell: &str) -> String {
    if cell.contains([',', ';', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() }
}

fn workbook(text: &str) -> Vec<u8> {
    const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |column: char, value: &str, row: usize| match value.parse::<u32>() {
        Ok(number) => format!(r#"<c r="{column}{row}"><v>{number}</v></c>"#),
        Err(_) => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{}</t></is></c>"#, value.replace('<', "&lt;")),
    };
    let row = |(row, line): (usize, &str)| {
        format!(
            r#"<row r="{row}">{}</row>"#,
            ('B'..).zip(line.split('\t')).map(|(column, value)| cell(column, value, row)).collect::<String>()
        )
    };
    let rows: String = (2..).zip(text.lines()).filter(|(_, line)| !line.is_empty()).map(row).collect();
    let relation = |kind: &str, target: &str| {
        format!(r#"<Relationships><Relationship Id="r1" Type="{RELATIONS}/{kind}" Target="{target}"/></Relationships>"#)
    };
    support::zip(&[
        InputFile::new("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        InputFile::new(
            "xl/workbook.xml",
            format!(
                r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>"#
            ),
        ),
        InputFile::new("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        InputFile::new(
            "xl/worksheets/sheet1.xml",
            format!(r#"<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>"#),
        ),
    ])
}

/// A treebank in a layout whose cells are named in `pattern`, with spaces between.
fn laid_out(sentences: &Sentences, pattern: &str, separator: &str) -> String {
    table(sentences, |id, before, token: &Token| {
        let head_or_self = if token.head == 0 { id } else { token.head };
        let cell = |name: &str| match name {
            "id" => id.to_string(),
            "id0" => (id - 1).to_string(),
            "running" => (before + id - 1).to_string(),
            "sentence" => format!("s{before}"),
            "head" => token.head.to_string(),
            "head.0" => format!("{}.0", token.head),
            "own" => head_or_self.to_string(),
            "own0" => (head_or_self - 1).to_string(),
            "own-running" => (before + head_or_self - 1).to_string(),
            "minus" => (token.head as i64 - 1).to_string(),
            "form" if matches!(separator, "," | ";") => quoted(&token.form),
            "form" => token.form.clone(),
            "upos" => token.upos.to_owned(),
            "xpos" => token.xpos.to_owned(),
            "label" => token.label.to_owned(),
            other => other.to_owned(),
        };
        pattern.split(' ').map(cell).collect::<Vec<_>>().join(separator)
    })
}

#[test]
fn a_random_treebank_comes_back_from_every_format() {
    let formats = [
        ("", "id form form upos xpos _ head label _ _", "\t", "CoNLL-U"),
        ("", "id form form upos xpos _ head label _ _", "  ", "CoNLL-U"),
        ("", "id form form upos xpos _ head label _ _", ",", "CoNLL-U"),
        ("# global.columns = ID LABEL:X DEPREL FORM HEAD\n", "id own label form head", "\t", "CoNLL-U Plus"),
        ("", "id form form upos xpos _ head label own dep", "\t", "CoNLL-X"),
        ("", "id _ _ _ _ form form xpos head label _ _", "\t", "CoNLL-2008"),
        ("", "id form form form xpos xpos _ _ own head dep label _ _", "\t", "CoNLL-2009"),
        ("", "id form form _ xpos _ _ _ head _ label _ _ _", "\t", "CoNLL-2009"),
        ("", "form xpos head label", "\t", "Malt-TAB"),
        ("", "id form form xpos O head label", "\t", "CoreNLP"),
        ("", "id form form xpos _ head label _", "\t", "ClearNLP"),
        ("", "id form form xpos _ head label _ O", "\t", "NLP4J"),
        ("", "id form form upos xpos label own", "\t", "Table"),
        ("", "running form upos label own-running", "\t", "Table"),
        ("", "label minus id0 upos form", "\t", "Table"),
        ("i\ttext\tdep_\thead\thead_i\n", "id0 form label form own0", "\t", "Table with a header"),
        ("Results 2026;;;\n;;;\nID;Word;Head;Relation\n", "id form head label", ";", "Table with a header"),
        (",sent_id,form,head,deprel\n", "running sentence form head.0 label", ",", "Table with a header"),
    ];
    for_seeds(25, |random| {
        let sentences = treebank(8, random);
        let expected = trees(support::random::conllu("", &sentences).bytes);
        for (header, pattern, separator, format) in formats {
            let text = header.to_owned() + &laid_out(&sentences, pattern, separator);
            assert_eq!(
                read(text.as_str()).unwrap_or_else(|refusal| panic!("{pattern}: {refusal}")).layout.format,
                format,
                "{pattern}"
            );
            assert_eq!(trees(text.as_str()), expected, "{pattern}");
            if pattern.starts_with("id ") || pattern.contains("sentence") {
                assert_eq!(trees(text.replace("\n\n", "\n")), expected, "{pattern}, without blank lines");
            }
        }
        assert_eq!(
            trees(workbook(&format!("ID\tWord\tHead\tLabel\n{}", laid_out(&sentences, "id form head label", "\t")))),
            expected
        );
    });
}

#[test]
fn every_sample_survives_the_ways_that_people_save_files() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(&str, Save); 8] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
        ("UTF-16 with a mark", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("gzip", |text| gzip(text.as_bytes())),
        ("trailing spaces", |text| text.replace('\n', " \n").into()),
        ("no final line end", |text| text.trim_end_matches('\n').into()),
        ("a log above", |text| format!("Loading 3 models\n\n{text}").into()),
    ];
    for case in crate::cases::all().into_iter().filter(|case| case.expected.get("refuse").is_none()) {
        let system = file(&case.system);
        let Ok(text) = std::str::from_utf8(&system.bytes) else { continue };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        for (way, save) in ways {
            let files = [file(&case.gold), InputFile::new(&format!("{} with {way}", case.name), save(&text))];
            let whole_labels = Options::under(parselens_core::eval::PresetChoice::None);
            case.check_counts(
                &report(&crate::support::judge(&crate::support::try_compare(&files).unwrap(), &whole_labels), &[]),
                way,
            );
        }
    }
}

const ROW: &str = "_\t_\t_\t_";

#[test]
fn broken_input_is_refused_at_its_line() {
    let good = format!("1\tWe\t{ROW}\t2\tnsubj\t_\t_\n2\tleft\t{ROW}\t0\troot\t_\t_\n3\tit\t{ROW}\t2\tobj\t_\t_\n\n")
        .repeat(3);
    for (tail, line, cause) in [
        (format!("1\tGo\t{ROW}\tx\troot\t_\t_\n"), 13, "the head 'x' in column 7 is not a number"),
        (
            format!("1\tGo\t{ROW}\t0\troot\t_\t_\n3\ton\t{ROW}\t1\tdep\t_\t_\n"),
            14,
            "the id is 3 where word 2 should be",
        ),
        (format!("1\tGo\t{ROW}\t0\troot\t_\t_\textra\n"), 13, "this line has 11 columns"),
        ("1\tGo\t_\t0\troot\n".to_owned(), 13, "this line has 5 columns"),
        (format!("1\tGo\t{ROW}\t0\tro"), 13, "the file looks cut short"),
        (format!("1-9\tGo\t{ROW}\t_\t_\t_\t_\n1\tGo\t{ROW}\t0\troot\t_\t_\n"), 13, "runs past the end"),
        (format!("1\t\t{ROW}\t0\troot\t_\t_\n"), 13, "is empty"),
        ("\0\0\0".to_owned(), 13, "not text"),
    ] {
        let refusal = read(good.clone() + &tail).err().unwrap_or_else(|| panic!("accepted: {tail}"));
        assert!(refusal.line == line && refusal.cause.contains(cause), "{refusal}");
    }
    let packed = gzip(good.as_bytes());
    assert!(read(&packed[..packed.len() - 9]).err().unwrap().cause.contains("gzip"));
    assert_eq!(
        read([format!("1\té\t{ROW}\t0\troot\t_\t_\n\n").repeat(2).as_bytes(), b"1\t\xff"].concat()).err().unwrap().line,
        5
    );
}

#[test]
fn two_plausible_readings_are_named_and_not_guessed() {
    let rows = "1\tWe\t2\tnsubj\t2\tnsubj\n2\tsaw\t0\troot\t0\troot\n3\tit\t2\tobj\t1\tnmod\n\n".repeat(2);
    for header in ["", "id\tform\thead\tdeprel\tpred_head\tpred_deprel\n"] {
        let readings = ["id,form,head,deprel,_,_", "id,form,_,_,head,deprel"].map(str::to_owned);
        assert_eq!(read(format!("{header}{rows}")).err().unwrap().kind, RefusalKind::Ambiguous(readings.into()));
    }
}

#[test]
fn a_document_without_sentence_breaks_is_cut_where_its_trees_end() {
    assert_eq!(
        trees("0\tWe\tnsubj\t1\n1\tleft\tROOT\t1\n2\t.\tpunct\t1\n3\tGo\tROOT\t3\n4\t!\tpunct\t3\n"),
        "We/2/nsubj left/0/ROOT ./2/punct | Go/0/ROOT !/1/punct"
    );
}

#[test]
fn conllu_is_written_back_whole_even_with_an_empty_node_inside_a_token() {
    let text = format!(
        "# sent_id = a\n1-2\tdu\t{ROW}\t_\t_\t_\tSpaceAfter=No\n1\tde\t{ROW}\t2\tcase\t_\t_\n1.1\tx\t{ROW}\t_\t_\t2:dep\t_\n2\t#le\t{ROW}\t0\troot\t0:root\t_\n\n"
    );
    assert_eq!(write::conllu(&read(text.as_str()).unwrap().treebank, 0..1), text);
}

#[test]
fn gold_tells_legacy_encodings_apart() {
    let gold = support::conllu("gold", "żółw/2/nsubj śpi/0/root");
    for encoding in [encoding_rs::ISO_8859_2, encoding_rs::WINDOWS_1250] {
        let system = InputFile::new("system", encoding.encode(std::str::from_utf8(&gold.bytes).unwrap()).0);
        assert_eq!(report(&evaluate(&[gold.clone(), system]), &[])["systems"][0]["scores"]["las"]["correct"], 2);
    }
}

#[test]
fn a_file_cut_between_lines_in_mid_sentence_is_refused() {
    let files = [
        support::conllu("gold", "We/2/nsubj left/0/root | Go/0/root home/1/advmod now/1/advmod"),
        support::conllu("system", "We/2/nsubj left/0/root | Go/0/root"),
    ];
    let message = support::try_compare(&files).unwrap_err().to_string();
    assert!(
        message.starts_with("system:4: the file ends in mid-sentence, where gold goes on with 'home'"),
        "{message}"
    );
}

#[test]
fn tables_from_pandas_and_r() {
    let expected = "We/2/nsubj saw/0/root it/2/obj | Go/0/root \"/1/punct";
    for text in [
        "index,sentence,word,head,deprel\n0,1,We,2,nsubj\n1,1,saw,0,root\n2,1,it,2,obj\n3,2,Go,0,root\n4,2,\"\"\"\",1,punct\n",
        "0,We,nsubj,2\n1,saw,root,0\n2,it,obj,2\n\n3,Go,root,0\n4,\"\"\"\",punct,1\n",
        "0,We,nsubj,2\n1,saw,root,0\n2,it,obj,2\n\n3,Go,root,0\n4,\"\"\"\",punct,4\n",
        "word;head;dep;s\nWe;2;nsubj;7\nsaw;0;root;7\nit;2;obj;7\nGo;0;root;8\n\"\"\"\";1;punct;8\n",
        "text\tdep\thead\nWe\tnsubj\t1\nsaw\troot\t-1\nit\tobj\t1\n\nGo\troot\t-1\n\"\tpunct\t0\n",
        "text\tdep\thead\nWe\tnsubj\t1\nsaw\troot\t\nit\tobj\t1\n\nGo\troot\t\n\"\tpunct\t0\n",
        r#""token_id" "token" "head" "dep_rel"
"1" 1 "We" 2 "nsubj"
"2" 2 "saw" 0 "root"
"3" 3 "it" 2 "obj"
"4" 1 "Go" 0 "root"
"5" 2 "\"" 1 "punct"
"#,
    ] {
        assert_eq!(trees(text), expected, "{text}");
    }
}

#[test]
fn ten_columns_are_not_always_conll_and_roots_are_not_trees() {
    assert_eq!(
        trees(
            "1\tWe\twe\tPRON\tPRP\tnsubj\t2\tleft\tVERB\tTrue\n2\tleft\tleave\tVERB\tVBD\troot\t0\tleft\tVERB\tFalse\n"
        ),
        "We/2/nsubj left/0/root"
    );
    assert_eq!(trees("We\tPRP\t0\tdep\nsaw\tVBD\t0\tdep\nit\tPRP\t0\tdep\n"), "We/0/dep saw/0/dep it/0/dep");
    assert_eq!(trees("i\ttext\thead\n0\tWe\t0\n1\tsaw\t1\n2\tit\t2\n"), "We/0/_ saw/0/_ it/0/_");
}

#[test]
fn what_would_be_misread_is_refused() {
    let wide = |row: &str| row.replace('|', "\t_\t_\t_\t_\t").replace(' ', "\t");
    let both = wide("1 We|2 nsubj 2 nsubj\n2 saw|0 root 0 root\n3 it|2 obj 1 nmod\n");
    for (text, cause) in [
        (format!("id\tform\ta\tb\tc\td\tgold_head\tgold_label\tpred_head\tpred_label\n{both}"), "could hold the heads"),
        (wide("id form head deprel pred_deprel\n1 We 2 nsubj obj\n2 left 0 root root\n"), "could hold the labels"),
        (wide("We PRP 2 nsubj\nleft VBD 0 root\n. . 2 punct\n").repeat(4), "where a sentence ends"),
        (wide("a det 2\nb nsubj 3\nc ROOT 3\nd det 5\ne obj 3\nf dep 1\ng dep 4\n").repeat(4), "where a sentence ends"),
        (wide("Go VB 0 root\n! . 1 punct\n\nGo VB 0 root\n! . 1 pun"), "cut short"),
        (
            format!("i,text,dep,head\n{}3,\"so\nsoon\",dep,0\n", "0,Go,ROOT,0\n1,on,prt,0\n2,now,advmod,0\n".repeat(4)),
            "not closed on its line",
        ),
    ] {
        let refusal = read(text.as_str()).err().unwrap_or_else(|| panic!("accepted: {text}"));
        assert!(refusal.cause.contains(cause), "{refusal}");
    }
    let files = [
        support::conllu("gold", "Go/0/root | Stop/0/root"),
        support::conllu("system", "Go/0/root | Go/0/root | Stop/0/root"),
    ];
    assert!(
        support::try_compare(&files)
            .unwrap_err()
            .to_string()
            .starts_with("system:3: this sentence repeats the one at line 1")
    );
}

#[test]
fn ids_show_a_blank_row_to_be_a_stray() {
    let text = "id;form;head\n1;The;2\n2;sign;3\n3;said;0\n;;\n4;so;3\n;;\n1;Go;0\n2;on;1\n";
    assert_eq!(trees(text), "The/2/_ sign/3/_ said/0/_ so/3/_ | Go/0/_ on/1/_");
}

#[test]
fn words_left_without_a_head_in_conllu_are_not_roots() {
    let gold = "Cats/2/nsubj chase/0/root mice/2/obj | We/2/nsubj left/0/root";
    for (parsed, correct) in
        [("Cats/2/_ chase/0/_ mice/_/_ | We/_/_ left/_/_", 2), ("Cats/_/_ chase/_/_ mice/2/_ | We/_/_ left/_/_", 1)]
    {
        let report = report(&evaluate(&[support::conllu("gold", gold), support::conllu("parsed", parsed)]), &[]);
        assert_eq!(report["systems"][0]["scores"]["uas"]["correct"], correct, "{parsed}");
        assert!(codes(&report).contains(&"missing-head"));
    }
}

#[test]
fn a_second_column_of_heads_is_offered_and_never_taken() {
    let refusal = read("text,head,pred_head\nThe,2,2\nold,3,0\nman,4,2\nleft,0,2\n").err().unwrap();
    assert!(matches!(refusal.kind, RefusalKind::Ambiguous(_)), "{refusal}");
    let refusal = read("text,head,pred_head,dep\nGo,0,2,root\nhome,1,0,obj\nnow,1,2,advmod\n").err().unwrap();
    assert!(refusal.advice.contains("form,head,_") && refusal.advice.contains("form,_,head"), "{refusal}");
}

#[test]
fn utf32_and_unmarked_utf16_are_refused_with_what_to_do() {
    let text = "1\tGo\t_\t_\t_\t_\t0\troot\t_\t_\n\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf32: Vec<u8> =
        format!("\u{feff}{text}").chars().flat_map(|character| u32::from(character).to_le_bytes()).collect();
    for bytes in [utf16, utf32] {
        let refused = crate::support::run_with_input(&["convert"], &bytes);
        assert!(refused.status == 1 && refused.err.contains("save it as UTF-8"), "{}", refused.err);
    }
}
