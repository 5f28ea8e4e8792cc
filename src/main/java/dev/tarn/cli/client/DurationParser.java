package dev.tarn.cli.client;

import dev.tarn.http.Durations;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a length of time, such as {@code 7d} or {@code 1h30m}. */
public final class DurationParser implements ITypeConverter<Duration> {

  @Override
  public Duration convert(String typed) {
    return Durations.parse(typed)
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "it takes a number with its unit, such as 30m, 2h or 7d"));
  }
}
