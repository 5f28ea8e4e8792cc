package dev.tarn.http;

import java.time.Duration;
import java.util.Optional;

/** Lengths of time as text. */
public final class Durations {
  private static final String FORM =
      "\\d{1,5}d|(?=.)(\\d{1,7}h)?(\\d{1,7}m)?(\\d{1,10}(\\.\\d{1,9})?s)?";

  private Durations() {}

  /** Reads a length such as {@code 7d}, {@code 1h30m} or {@code 300s}; empty if it is none. */
  public static Optional<Duration> parse(String typed) {
    String text = typed.strip();
    return text.matches(FORM)
        ? Optional.of(Duration.parse((text.endsWith("d") ? "P" : "PT") + text))
        : Optional.empty();
  }

  /** As on the wire, where proto3 allows no other unit. */
  public static String seconds(Duration length) {
    return length.toSeconds() + "s";
  }
}
