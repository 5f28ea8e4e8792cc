package dev.tarn.http;

import com.google.common.base.Ascii;
import java.time.Instant;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.RetryableValidationException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.RESTException;

/** Turns the ways in which Iceberg's parsers and builders reject input into a plain refusal. */
public final class Invalid {
  private static final Pattern JAVA_NAME =
      Pattern.compile("\\b(?:java|org\\.apache|com\\.fasterxml)\\.[\\w.$]+[.$]");

  private Invalid() {}

  /** Runs code that works on the caller's input alone, so that any failure is the input's. */
  public static <T> T refuse(String action, Supplier<T> work) {
    try {
      return work.get();
    } catch (RESTException | CommitFailedException alreadyPlain) {
      throw alreadyPlain;
    } catch (RetryableValidationException stale) {
      throw new CommitFailedException(
          stale, "Cannot %s: %s. Reload it and try again.", action, stale.getMessage());
    } catch (RuntimeException e) {
      throw new BadRequestException(e, "Cannot %s: %s", action, reason(e));
    }
  }

  private static String reason(RuntimeException e) {
    String message = e.getMessage();
    if (message == null
        || e instanceof NullPointerException
        || e instanceof ClassCastException
        || e instanceof IndexOutOfBoundsException) {
      return "it lacks a required part, or names a schema, field, partition spec or sort order that does not exist.";
    }
    String start =
        Ascii.truncate(message, 600, "...")
            .replaceFirst(
                "^Cannot convert metadata update action to json", "Unknown update action");
    if (start.startsWith("Invalid update timestamp") || start.startsWith("[BUG] Expected sorted")) {
      return "a snapshot's time is over a minute ahead of the server's clock, %s, or behind the snapshot before it. Set the clocks right."
          .formatted(Instant.now());
    }
    return e instanceof NumberFormatException
        ? "a value that must be a number is not one. " + start
        : JAVA_NAME.matcher(start).replaceAll("");
  }
}
