use super::*;

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(str::to_owned).collect()
}

#[test]
fn windows_keep_every_subword_once_and_with_context() {
    assert_eq!(windows(WINDOW), [WindowRanges { read: 0..WINDOW, kept: 0..WINDOW }]);
    for length in [1, 511, 637, 638, 766, 767, 1021, 5000] {
        let all = windows(length);
        assert!(all.iter().flat_map(|window| window.kept.clone()).eq(0..length));
        for WindowRanges { read, kept } in all {
            assert_eq!(read.len(), length.min(WINDOW));
            assert!(read.start == 0 || read.start + 127 <= kept.start, "{read:?} {kept:?}");
            assert!(read.end == length || kept.end + 127 <= read.end, "{read:?} {kept:?}");
        }
    }
}

#[test]
#[ignore = "needs RoBERTa, which `parselens srl models --fetch` downloads"]
fn vectors_are_those_of_the_transformers_library_at_any_length() {
    let encoder = FrozenEncoder::shared(&Host::from_environment(crate::nn::Device::CPU)).unwrap();
    assert!(Arc::ptr_eq(&encoder, &FrozenEncoder::shared(&Host::from_environment(crate::nn::Device::CPU)).unwrap()));
    let expected: Vec<(Vec<String>, Vec<f32>)> = serde_json::from_str(include_str!("reference.json")).unwrap();
    let found = encoder.encode(&expected.iter().map(|(words, _)| &words[..]).collect::<Vec<_>>()).unwrap();
    for ((words, expected), found) in expected.iter().zip(&found) {
        let kept: Vec<f32> = found.chunks(WIDTH).flat_map(|vector| vector.iter().step_by(97)).copied().collect();
        assert_eq!(kept.len(), expected.len());
        assert!(kept.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-4), "{words:?}: {kept:?}");
    }
    assert!(Arc::ptr_eq(&encoder.encode(&[&expected[0].0]).unwrap()[0], &found[0]), "it was encoded again");

    // Each of these words is one subword, so the last window holds exactly the last 510.
    let long = words(["the cat saw a dog and then it ran ."; 60].join(" ").as_str());
    let odd = words(&format!("{} \u{200b} {}", "語".repeat(5000), "x".repeat(5000)));
    let [whole, end, odd] = &encoder.encode(&[&long, &long[90..], &odd]).unwrap()[..] else { panic!() };
    assert_eq!([whole.len(), odd.len()], [600 * WIDTH, 3 * WIDTH]);
    assert!(whole[400 * WIDTH..].iter().zip(&end[310 * WIDTH..]).all(|(a, b)| (a - b).abs() < 1e-3));
}
