package dev.tarn.cli.client;

import dev.tarn.http.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import picocli.CommandLine.TypeConversionException;

/** Reads every flag that is a {@link Duration} or an {@link Instant}. */
public final class Times {
  private Times() {}

  /** A length of time, such as {@code 7d} or {@code 1h30m}. */
  public static Duration length(String typed) {
    return Durations.parse(typed)
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "it takes a number with its unit, such as 30m, 2h or 7d"));
  }

  /** A point in time: RFC 3339, a date, or an age. */
  public static Instant point(String typed) {
    String text = typed.strip();
    Optional<Duration> age = Durations.parse(text);
    if (age.isPresent()) {
      return Instant.now().minus(age.get());
    }
    try {
      return text.contains(":")
          ? OffsetDateTime.parse(text.replace(' ', 'T')).toInstant()
          : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant();
    } catch (DateTimeParseException e) {
      throw new TypeConversionException(
          "it takes a time with its zone (2026-03-01T09:40:00Z), a date (2026-03-01) or an age (30m, 2h, 7d)");
    }
  }
}
