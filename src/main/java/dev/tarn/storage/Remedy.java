package dev.tarn.storage;

import java.util.stream.Stream;

/**
 * The command with which an error's message ends, for the console to offer apart from the words. It
 * travels beside the message, which may quote a name that a stranger made to look like a command.
 */
public final class Remedy extends Exception {
  private Remedy(String command) {
    super(command, null, false, false);
  }

  public static <E extends RuntimeException> E attach(E failure, String command) {
    failure.addSuppressed(new Remedy(command));
    return failure;
  }

  /** Empty if the failure has none. */
  public static String of(Throwable failure) {
    return Stream.of(failure.getSuppressed())
        .filter(Remedy.class::isInstance)
        .map(Throwable::getMessage)
        .findFirst()
        .orElse("");
  }
}
