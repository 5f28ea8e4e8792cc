package dev.tarn.http;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Lengths of time as text. */
public final class Durations {
  private static final String FRACTION = "(\\.\\d{1,9})?";
  private static final String FORM =
      "\\d{1,5}d|\\d{1,7}%1$sms|(?=.)(\\d{1,7}h)?(\\d{1,7}%1$sm)?(\\d{1,10}%1$ss)?"
          .formatted(FRACTION);
  private static final Pattern PART = Pattern.compile("([\\d.]+)(\\D+)");
  private static final Map<String, Integer> MILLIS =
      Map.of("ms", 1, "s", 1000, "m", 60_000, "h", 3_600_000, "d", 86_400_000);

  private Durations() {}

  /** Reads a length such as {@code 7d}, {@code 1h30m} or {@code 300s}; empty if it is none. */
  public static Optional<Duration> parse(String typed) {
    String text = typed.strip();
    if (!text.matches(FORM)) {
      return Optional.empty();
    }
    double millis =
        PART.matcher(text)
            .results()
            .mapToDouble(
                part ->
                    Double.parseDouble(part.group(1)) * requireNonNull(MILLIS.get(part.group(2))))
            .sum();
    return Optional.of(Duration.ofMillis(Math.round(millis)));
  }

  /** As on the wire, where proto3 allows no other unit. */
  public static String seconds(Duration length) {
    return length.toSeconds() + "s";
  }
}
