"""Finds an FM carrier in noise with Welch's method, filters it out, and recovers the tone that it carries."""

import sys

import warpline.numpy as np

RATE, CARRIER, TONE, DEVIATION = 48_000, 9_000, 120, 300
SEGMENT, TAPS = 512, 101


def main(samples: int = 2**24) -> dict[str, object]:
    rng = np.random.default_rng(7)
    t = np.arange(samples) / RATE
    message = np.sin(2 * np.pi * TONE * t)
    received = np.cos(2 * np.pi * (CARRIER * t + DEVIATION * np.cumsum(message) / RATE))
    received += rng.normal(0, 0.1, samples)

    # A few samples were lost, and are filled in from their neighbours.
    received[rng.random(samples) < 0.001] = np.nan
    lost = np.isnan(received)
    received[lost] = np.interp(t[lost], t[~lost], received[~lost])

    window = np.hanning(SEGMENT)
    segments = received[: samples // SEGMENT * SEGMENT].reshape(-1, SEGMENT)
    power = np.mean(np.abs(np.fft.rfft(segments * window)) ** 2, axis=0) / (RATE * np.sum(window**2))
    strong = power > 10 * np.median(power)
    carrier = np.average(np.fft.rfftfreq(SEGMENT, 1 / RATE)[strong], weights=power[strong])

    # Shift the carrier to 0 Hz, and keep 1 kHz on each side with a windowed sinc.
    taps = np.sinc(2 * 1000 / RATE * (np.arange(TAPS) - TAPS // 2)) * np.hamming(TAPS)
    taps /= taps.sum()
    baseband = np.convolve(received * np.exp(-2j * np.pi * carrier * t), taps, mode="same")
    recovered = np.gradient(np.unwrap(np.angle(baseband)), 1 / RATE) / (2 * np.pi * DEVIATION)

    spectrum = np.abs(np.fft.rfft(recovered - recovered.mean()))
    return {
        "carrier, Hz": carrier,
        "tone, Hz": np.argmax(spectrum) * RATE / samples,
        "noise floor, dB": 10 * np.log10(np.median(power)),
        "correlation with the message": np.corrcoef(recovered[TAPS:-TAPS], message[TAPS:-TAPS])[0, 1],
    }


if __name__ == "__main__":
    for name, value in main(*map(int, sys.argv[1:])).items():
        print(f"{name}: {value}")
