"""Networks with trained weights from huggingface.co, and real inputs for them."""

from pathlib import Path
from typing import Any

import huggingface_hub
import samples
import torch
import transformers
from exporting import Inputs, Network, Wrapper

BATCH_AND_LENGTH = {0: "batch", 1: "length"}


def keep_first_output(module: Any, inputs: Inputs) -> Network:
    return Network(Wrapper(module, inputs, lambda inner, **named: inner(**named)[0]), inputs)


def classifier(name: str) -> Network:
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    pixels = processor(samples.get_photograph(), return_tensors="pt")["pixel_values"]
    module = transformers.AutoModelForImageClassification.from_pretrained(name)
    return keep_first_output(module, {"pixel_values": pixels})


def encoder(name: str, published_file: str | None = None) -> Network:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def tokenize(texts: list[str], **options: Any) -> Inputs:
        tokens = tokenizer(texts, return_tensors="pt", return_token_type_ids=True, **options)
        return {key: tokens[key] for key in ("input_ids", "attention_mask", "token_type_ids")}

    inputs = tokenize([2 * samples.TEXT], truncation=True, max_length=64)
    if published_file:
        network = Network(Path(huggingface_hub.hf_hub_download(name, published_file)), inputs)
    else:
        network = keep_first_output(transformers.AutoModel.from_pretrained(name), inputs)
    network.dynamic_axes = dict.fromkeys(inputs, BATCH_AND_LENGTH)
    network.example = tokenize([samples.SENTENCE, "Yes."], padding=True)
    network.cases = {"padded": tokenize([samples.SENTENCE, samples.TEXT, "No."], padding=True)}
    return network


def decoder(
    module: Any, step: Any, prompt: Any, context: Inputs, heads: int, width: int
) -> Network:
    """One step of generation, from `past.N` to `present.N`.

    `step(module, input_ids, position_ids, cache, **context)` gives logits, and extends the cache.
    """
    count = 2 * module.config.get_text_config(decoder=True).num_hidden_layers

    def make_inputs(input_ids: Any, past_length: int) -> Inputs:
        shape = 1, heads, past_length, width // heads
        past = {f"past.{number}": torch.zeros(shape) for number in range(count)}
        return {"input_ids": input_ids} | context | past

    def run(inner: Any, input_ids: Any, **named: Any) -> Any:
        past = [named.pop(f"past.{number}") for number in range(count)]
        cache = transformers.DynamicCache()
        for layer in range(count // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        positions = torch.arange(input_ids.shape[1])[None] + past[0].shape[2]
        # The library would pick a mask by the example's lengths.
        keys = torch.arange(past[0].shape[2] + input_ids.shape[1])
        mask = torch.where(keys <= positions[0, :, None], 0.0, torch.finfo().min)[None, None]
        logits = step(inner, input_ids, positions, mask, cache, **named)
        return logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))

    inputs = make_inputs(prompt, 0)
    past_axes = {f"past.{number}": {2: "past"} for number in range(count)}
    return Network(
        Wrapper(module, inputs, run),
        inputs,
        dynamic_axes={"input_ids": {1: "length"}} | past_axes,
        outputs=["logits", *(f"present.{number}" for number in range(count))],
        example=make_inputs(prompt, 3),
    )


def language_model(name: str) -> Network:
    module = transformers.AutoModelForCausalLM.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    prompt = tokenizer(samples.TEXT, return_tensors="pt")["input_ids"][:, :24]

    def step(inner: Any, ids: Any, positions: Any, mask: Any, cache: Any) -> Any:
        return inner(ids, cache, attention_mask=mask, position_ids=positions).logits

    return decoder(module, step, prompt, {}, module.config.n_head, module.config.n_embd)


def load_whisper(name: str) -> tuple[Any, Any, Any]:
    processor = transformers.AutoProcessor.from_pretrained(name)
    features = processor(
        samples.synthesize_speech(), sampling_rate=samples.SPEECH_RATE, return_tensors="pt"
    )["input_features"]
    module = transformers.WhisperForConditionalGeneration.from_pretrained(name)
    return module, processor.tokenizer, features


def speech_encoder(name: str) -> Network:
    module, _, features = load_whisper(name)
    return keep_first_output(module.get_encoder(), {"input_features": features})


def speech_decoder(name: str) -> Network:
    module, tokenizer, features = load_whisper(name)
    start = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    prompt = torch.tensor([tokenizer.convert_tokens_to_ids(start)])
    context = {"speech": module.get_encoder()(features)[0].detach()}

    def step(inner: Any, ids: Any, positions: Any, mask: Any, cache: Any, speech: Any) -> Any:
        states = inner.get_decoder()(
            ids,
            attention_mask=mask,
            encoder_hidden_states=speech,
            position_ids=positions,
            past_key_values=transformers.EncoderDecoderCache(cache, transformers.DynamicCache()),
        )
        return inner.proj_out(states[0])

    config = module.config
    return decoder(module, step, prompt, context, config.decoder_attention_heads, config.d_model)
