package dev.tarn.console;

/**
 * What went wrong, in the API's own words.
 *
 * @param command what the message tells the reader to run; empty if nothing
 */
public record Problem(int status, String message, String command) {
  /** The command is shown apart, so it is taken off the end of the message. */
  public static Problem of(int status, String message, String command) {
    return message.endsWith(command)
        ? new Problem(
            status,
            message.substring(0, message.length() - command.length()).stripTrailing(),
            command)
        : new Problem(status, message, "");
  }

  public String title() {
    return switch (status) {
      case 401 -> "Not signed in";
      case 403 -> "Not allowed";
      case 404 -> "Not found";
      case 421 -> "This region is read-only";
      case 429 -> "Too many requests";
      default -> status < 500 ? "That did not work" : "Something went wrong";
    };
  }
}
