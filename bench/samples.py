"""Real inputs for the pretrained networks: a photograph, a text and some speech.

Each function imports its own packages, so that the seeded networks need none of them.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

SENTENCE = "The ferry leaves the harbour at seven, and reaches the island before noon."
TEXT = f"""{SENTENCE} Most of its passengers are commuters, who read or sleep during the crossing,
but in summer the upper deck fills with walkers and their dogs. When the wind blows from the west,
the captain takes the longer route around the lighthouse."""

SPEECH_RATE = 16000


def get_photograph(name: str = "china.jpg") -> NDArray[np.uint8]:
    """One of the two that scikit-learn installs, as 427 x 640 x 3."""
    import sklearn.datasets

    return np.array(sklearn.datasets.load_sample_image(name))


def synthesize_speech() -> NDArray[np.float32]:
    """SENTENCE in the voice of eSpeak NG, at SPEECH_RATE."""
    import espeakng_loader
    import scipy.signal

    chunks: list[list[int]] = []

    def collect(samples: Any, count: int, _events: object) -> int:
        chunks.append(samples[:count] if samples else [])
        return 0

    callback = ctypes.CFUNCTYPE(
        ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p
    )(collect)
    espeak = ctypes.CDLL(espeakng_loader.get_library_path())
    synchronous, by_character, utf8 = 2, 1, 1
    rate = espeak.espeak_Initialize(synchronous, 0, espeakng_loader.get_data_path().encode(), 0)
    espeak.espeak_SetSynthCallback(callback)
    espeak.espeak_SetVoiceByName(b"en-us")
    text = SENTENCE.encode()
    espeak.espeak_Synth(text, ctypes.c_size_t(len(text) + 1), 0, by_character, 0, utf8, None, None)
    speech = np.concatenate(chunks) / 2**15
    return np.float32(scipy.signal.resample_poly(speech, SPEECH_RATE, rate))  # type: ignore[return-value]
