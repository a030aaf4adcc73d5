use super::source::{Hub, Source};
use super::*;
use crate::testing::{assert_near, rows_of};
use candle_core::{Device, Tensor};
use rarefind_core::Seed;
use serde_json::json;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use tempfile::TempDir;

const WORDS: [&str; 9] =
    ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "zinc", "cold", "##s", "for", "bridge"];

/// A model of two layers and width 8, with random weights, as sentence-transformers saves one.
fn tiny_model(family: &str, pooling: &str) -> TempDir {
    let mut shapes = vec![
        ("embeddings.word_embeddings.weight".to_owned(), vec![WORDS.len(), 8]),
        ("embeddings.position_embeddings.weight".to_owned(), vec![42, 8]),
    ];
    let attention = if family == "mpnet" {
        shapes.push(("encoder.relative_attention_bias.weight".to_owned(), vec![32, 2]));
        ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"]
    } else {
        shapes.push(("embeddings.token_type_embeddings.weight".to_owned(), vec![2, 8]));
        ["self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"]
    };
    let mut add = |name: String, shape: &[usize]| {
        let shape = if name.ends_with("Norm") { &[8] } else { shape };
        shapes.push((format!("{name}.weight"), shape.to_vec()));
        shapes.push((format!("{name}.bias"), shape[..1].to_vec()));
    };
    add("embeddings.LayerNorm".to_owned(), &[]);
    for layer in ["encoder.layer.0", "encoder.layer.1"] {
        attention.iter().for_each(|part| add(format!("{layer}.attention.{part}"), &[8, 8]));
        add(format!("{layer}.intermediate.dense"), &[16, 8]);
        add(format!("{layer}.output.dense"), &[8, 16]);
        add(format!("{layer}.output.LayerNorm"), &[]);
    }
    let tensor = |(name, shape): (String, Vec<usize>)| {
        let centre = if name.ends_with("Norm.weight") { 1.0 } else { 0.0 };
        let value = |at| (centre + Seed(1).named(&name).at(at as u64).unit() - 0.5) as f32;
        let values = (0..shape.iter().product::<usize>()).map(value).collect();
        (name, Tensor::from_vec(values, shape, &Device::Cpu).unwrap())
    };
    let folder = TempDir::new().unwrap();
    let tensors: HashMap<_, _> = shapes.into_iter().map(tensor).collect();
    candle_core::safetensors::save(&tensors, folder.path().join("model.safetensors")).unwrap();

    let vocabulary: HashMap<_, _> = WORDS.into_iter().zip(0..).collect();
    let module = |at: u8, path, class| json!({"idx": at, "name": at.to_string(), "path": path, "type": format!("sentence_transformers.models.{class}")});
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    for (name, content) in [
        (
            "config.json",
            json!({
                "model_type": family, "num_attention_heads": 2, "num_hidden_layers": 2, "hidden_size": 8,
                "intermediate_size": 16, "vocab_size": WORDS.len(), "max_position_embeddings": 42,
                "pad_token_id": 1,
            }),
        ),
        (
            "tokenizer.json",
            json!({
                "added_tokens": [],
                "normalizer": {"type": "Lowercase"},
                "pre_tokenizer": {"type": "BertPreTokenizer"},
                "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 2]},
                "model": {
                    "type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]",
                    "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
                },
            }),
        ),
        (
            "tokenizer_config.json",
            json!({"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]"}),
        ),
        ("sentence_bert_config.json", json!({"max_seq_length": 36})),
        ("modules.json", json!([module(0, "", "Transformer"), module(1, "1_Pooling", "Pooling")])),
        (
            "1_Pooling/config.json",
            json!({
                "word_embedding_dimension": 8, "pooling_mode_mean_tokens": pooling == "mean",
                "pooling_mode_cls_token": pooling == "cls",
            }),
        ),
    ] {
        fs::write(folder.path().join(name), content.to_string()).unwrap();
    }
    folder
}

fn embed(model: &Path, cache: &Path, records: &[[&str; 2]]) -> Result<Vec<Vec<f32>>> {
    let text = |path: &Path| Some(path.display().to_string());
    let embedding = Embedding { model: text(model), cache: text(cache) };
    Ok(rows_of(&embedding.build(Table::from_abstracts(records), records.len())?.matrix))
}

#[test]
fn tiny_models_agree_with_sentence_transformers() {
    // The first values from sentence-transformers 5.3, with `normalize_embeddings=True`.
    for (family, pooling, expected) in [
        ("bert", "mean", [-0.127558, -0.232296, 0.482542, -0.178188, -0.091965, 0.686782]),
        ("bert", "cls", [-0.104851, -0.180491, -0.100379, -0.081494, -0.159056, -0.068253]),
        ("xlm-roberta", "mean", [-0.106783, -0.200917, 0.596156, -0.164488, -0.093248, 0.717343]),
        ("mpnet", "mean", [-0.263577, 0.081112, 0.667427, -0.314387, 0.203952, 0.552692]),
    ] {
        let (model, long) = (tiny_model(family, pooling), "bridges for zinc ".repeat(20));
        let rows =
            embed(model.path(), model.path(), &[["Zinc", "for colds?"], [&long, ""]]).unwrap();
        assert_near(&[&rows[0][..3], &rows[1][..3]].concat(), &expected, 1e-5);
    }
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn minilm_agrees_with_sentence_transformers() {
    let cache = TempDir::new().unwrap();
    let long = "Zinc lozenges shortened colds in 212 adults. ".repeat(40);
    let records = [["Café Müller: 锌", "and the common cold"], [&long, ""]];
    let rows = embed("sentence-transformers/all-MiniLM-L6-v2".as_ref(), cache.path(), &records);
    let ends: Vec<f32> = rows.unwrap().iter().flat_map(|row| [row[0], row[1], row[383]]).collect();
    assert_near(&ends, &[-0.03704, 0.01645, -0.044789, -0.045713, 0.080229, -0.038255], 1e-5);
}

#[test]
fn each_text_is_embedded_once_and_a_damaged_cache_is_mended() {
    let (model, cache) = (tiny_model("bert", "mean"), TempDir::new().unwrap());
    let records = [["zinc", ""], ["", " "], ["cold", ""], ["", "zinc"], ["bridge", ""]];
    let run = || embed(model.path(), cache.path(), &records).unwrap();
    let first = run();
    assert_eq!((&first[1], &first[3]), (&vec![0.0; 8], &first[0]));

    let file =
        fs::read_dir(cache.path().join("embeddings")).unwrap().next().unwrap().unwrap().path();
    let entries = || fs::metadata(&file).unwrap().len() as f32 / 56.0;
    assert_eq!((run(), entries()), (first.clone(), 3.0));

    // The first entry is spoilt and the last is cut short, so only those two are added again.
    let mut bytes = fs::read(&file).unwrap();
    bytes[20] ^= 1;
    fs::write(&file, &bytes[..bytes.len() - 9]).unwrap();
    assert_eq!((run(), entries()), (first, 4.0));
}

#[test]
fn another_model_has_other_vectors() {
    let cache = TempDir::new().unwrap();
    let run = |pooling| embed(tiny_model("bert", pooling).path(), cache.path(), &[["zinc", ""]]);
    assert_ne!(run("mean").unwrap(), run("cls").unwrap());
}

#[test]
fn says_why_a_model_cannot_be_used() {
    for (file, content, reason) in [
        ("config.json", r#"{"model_type": "gpt2"}"#, "it is a `gpt2` model"),
        ("config.json", r#"{"model_type": "bert", "num_attention_heads": 3}"#, "3 heads"),
        ("config.json", r#"{"model_type": "bert", "num_attention_heads": 2}"#, "encoder.layer.2"),
        ("model.safetensors", "version https://git-lfs", "model.safetensors cannot be used"),
        ("tokenizer.json", "{}", "tokenizer.json cannot be read"),
        ("modules.json", r#"[{"path": "2", "type": "Dense"}]"#, "`Dense`"),
        ("modules.json", r#"[{"path": "..", "type": "Pooling"}]"#, "outside its folder"),
    ] {
        let model = tiny_model("bert", "mean");
        fs::write(model.path().join(file), content).unwrap();
        let error = embed(model.path(), model.path(), &[["zinc", ""]]).unwrap_err();
        assert!(format!("{error:#}").contains(reason), "{error:#}");
    }
    let error = embed("./no/folder".as_ref(), "unused".as_ref(), &[["zinc", ""]]).unwrap_err();
    assert!(format!("{error:#}").contains("neither a folder nor a name"), "{error:#}");
}

#[test]
fn a_model_is_downloaded_once() {
    let (model, cache) = (tiny_model("bert", "mean"), TempDir::new().unwrap());
    fs::remove_file(model.path().join("tokenizer_config.json")).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let folder = model.path().to_owned();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let name = head[0].split(' ').nth(1).unwrap().strip_prefix("/our/tiny/resolve/main/");
            let body = fs::read(folder.join(name.unwrap()));
            let (status, body) = body.map_or((404, Vec::new()), |body| (200, body));
            write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n", body.len())
                .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    let identity = |name: &str, is_offline| {
        let hub = Hub { endpoint: endpoint.clone(), token: None, is_offline };
        SentenceModel::load(&Source::find(name, cache.path(), hub)?).map(|model| model.identity)
    };
    let local = identity(model.path().to_str().unwrap(), true).unwrap();
    assert!(identity("our/tiny", true).is_err());
    assert_eq!(identity("our/tiny", false).unwrap(), local);
    assert_eq!(identity("our/tiny", true).unwrap(), local);
}
