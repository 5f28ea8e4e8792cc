package dev.tarn.cli;

import com.google.common.base.Splitter;
import dev.tarn.db.DatabaseUrl;
import dev.tarn.db.StartupException;
import java.util.List;
import java.util.Optional;

/** Every user of a machine can read a process's arguments, so no secret is taken from them. */
final class SecretArguments {
  private SecretArguments() {}

  /** Why the arguments are refused; empty if they hold no secret. */
  static Optional<String> refusal(String... arguments) {
    for (int i = 0; i < arguments.length; i++) {
      List<String> sides = Splitter.on('=').limit(2).splitToList(arguments[i]);
      String flag = sides.get(0);
      String value =
          sides.size() == 2 ? sides.get(1) : i + 1 < arguments.length ? arguments[i + 1] : "";
      boolean secret =
          switch (flag) {
            case "--oidc-client-secret" -> !value.isBlank();
            case "--database-url", "--peer-database-url" -> holdsPassword(value);
            default -> false;
          };
      if (secret) {
        return Optional.of(
            "Cannot take a password in %s: other users of this machine can read a command line. Set %s instead."
                .formatted(flag, Tarn.variableOf(flag)));
      }
    }
    return Optional.empty();
  }

  private static boolean holdsPassword(String url) {
    try {
      return DatabaseUrl.parse(url).holdsPassword();
    } catch (StartupException reportedByTheCommand) {
      return false;
    }
  }
}
