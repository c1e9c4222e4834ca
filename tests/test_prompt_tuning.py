"""Worked solutions, training on them, and the hf: model that scores the result."""

import json
from itertools import islice

import pytest

from rmath_agent.cli import main
from rmath_agent.errors import InputError, ModelUnavailableError
from rmath_agent.evaluation.free_text import conclusion, flaw_in
from rmath_agent.evaluation.prompting import messages_for
from rmath_agent.models import Message, open_model
from rmath_agent.models.huggingface import chat_text, load_tokenizer
from rmath_agent.translate.prompts import template
from rmath_agent.tuning import worked
from rmath_agent.tuning.settings import Settings

TEMPLATE = (
    "{% for m in messages %}<s> {{ m.role }} {{ m.content }} </s>{% endfor %}"
    "{% if add_generation_prompt %}<s> assistant{% endif %}"
)


def test_exported_solutions_end_with_the_checkers_verdict(tmp_path, monkeypatch):
    made, generate = [], worked.generate
    monkeypatch.setattr(worked, "generate", lambda rng: made.append(generate(rng)) or made[-1])
    assert main(["worked", "--out", str(tmp_path / "train.json"), "--count", "16"]) == 0
    records = json.loads((tmp_path / "train.json").read_text(encoding="utf-8"))
    assert [list(record) for record in records] == [["instruction", "input", "output"]] * 16
    examples = {" ".join(example.sentences): example for example in made}
    for record in records:
        example, ending = examples[record["input"]], conclusion(record["output"])
        assert (flaw_in(ending) or "solved") == example.status
        assert example.status != "solved" or " | " in ending or ending == example.answer
    assert worked.read_worked(tmp_path / "train.json")[:3] == list(islice(worked.generated(0), 3))


def test_a_file_with_stray_quotes_is_read_by_lines(tmp_path):
    path = tmp_path / "train"
    path.write_text('[\n{\n "instruction":"Say "hi".",\n "input":"",\n "output":"a\\nb"\n}\n{\n]')
    assert worked.read_worked(path) == [worked.Worked('Say "hi".', "", "a\nb")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[{", "not valid JSON"), ("{}", "not a list"), ('[{"instruction": "x", "output": ""}]', "record 1")],
)
def test_a_bad_file_is_named(tmp_path, content, cause):
    (tmp_path / "train.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        worked.read_worked(tmp_path / "train.json")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A tiny model of another architecture than SmolLM2's."""
    pytest.importorskip("peft")
    import tokenizers
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "initializer_range": 0.3}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 4, "max_position_embeddings": 256}
    config = transformers.AutoConfig.for_model("qwen2", vocab_size=16, **sizes, **heads)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    vocabulary = {word: n for n, word in enumerate(["?", "user", "assistant", "Answer:", "Ada", "Bo", "Cy"])}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    special = {"bos_token": "<s>", "eos_token": "</s>", "chat_template": TEMPLATE}
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, **special).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("chat_template", [TEMPLATE, None])
def test_training_sees_the_prompt_that_evaluation_sends(base, chat_template):
    tokenizer = load_tokenizer(str(base))
    tokenizer.chat_template = chat_template
    example = worked.Worked(template("nine-step"), "Who </s> is it?", "Answer: Bo")
    (prompt, prompt_trained), (reply, reply_trained) = worked.segments(tokenizer, example)
    assert prompt == chat_text(tokenizer, messages_for("nine-step", example.input))
    assert (prompt_trained, reply_trained, reply.replace(" ", "")) == (False, True, "Answer:Bo</s>")
    assert tokenizer.encode(prompt).count(tokenizer.eos_token_id) == bool(chat_template)


def test_a_tuned_model_gives_its_trained_answer_and_stops(base, tmp_path, monkeypatch):
    monkeypatch.chdir(base.parent)
    example = worked.Worked(template("nine-step"), "Ada or Bo", "Answer: Bo")
    settings = Settings(str(base), rank=8, learning_rate=0.01, tokens=6000, batch_tokens=100, workers=1)
    adapter = worked.tune([example], tmp_path / "run", settings).adapter
    (tmp_path / "p.jsonl").write_text(json.dumps({"text": "Ada or Bo", "answer": "Bo"}))
    options = [
        "--method",
        "nine-step",
        "--model",
        f"hf:{adapter}",
        "--no-cache",
        "--out",
        str(tmp_path / "out"),
    ]
    assert main(["eval", str(tmp_path / "p.jsonl"), *options]) == 0
    row = json.loads((tmp_path / "out" / "results.jsonl").read_text())
    assert (row["reply"], row["reply_truncated"], row["score"]["outcome"]) == ("Answer: Bo", False, "right")
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["setup"]["adapter_hash"]
    untuned = open_model(f"hf:{base}", cache=False)
    assert untuned.chat(messages_for("nine-step", "Ada or Bo")).text != "Answer: Bo"
    with pytest.raises(InputError, match="context holds 256"):
        untuned.chat([Message("user", "Bo " * 300)])


def test_the_train_command_takes_a_file(base, tmp_path):
    worked.write_worked(tmp_path / "train.json", [worked.Worked("Ada or Bo", "", "Answer: Bo")])
    options = ["--base", str(base), "--data", str(tmp_path / "train.json"), "--tokens", "20"]
    assert main(["train", "--task", "nine-step", "--out", str(tmp_path / "run"), *options]) == 0
    assert json.loads((tmp_path / "run" / "training.json").read_text())["stages"][0]["examples"] == 1


def test_an_adapter_to_start_from_names_the_base(base, tmp_path, monkeypatch):
    monkeypatch.chdir(base.parent)  # an adapter records its base without a path
    worked.write_worked(tmp_path / "train.json", [worked.Worked("Ada or Bo", "", "Answer: Bo")])
    command = ["train", "--task", "nine-step", "--data", str(tmp_path / "train.json"), "--tokens", "20"]
    assert main([*command, "--out", str(tmp_path / "a"), "--base", str(base)]) == 0
    assert main([*command, "--out", str(tmp_path / "b"), "--start-from", str(tmp_path / "a/adapter")]) == 0
    assert json.loads((tmp_path / "b" / "training.json").read_text())["base"] == base.name


def test_a_folder_with_no_model_is_named(base, tmp_path):
    with pytest.raises(ModelUnavailableError, match="cannot load"):
        open_model(f"hf:{tmp_path}", cache=False).chat([Message("user", "Bo")])
