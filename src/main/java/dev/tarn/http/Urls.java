package dev.tarn.http;

import dev.tarn.storage.Location;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/** Base URLs as users type them. Callers refuse one without quoting it: it may hold a password. */
public final class Urls {
  private Urls() {}

  /** An http or https URL with no user, query or fragment, without the slashes at its end. */
  public static Optional<URI> parse(String typed) {
    String text = Location.tidy(typed).replaceFirst("/+$", "");
    try {
      return text.matches("https?://[^/@?#][^@?#]*")
          ? Optional.of(new URI(text))
          : Optional.empty();
    } catch (URISyntaxException malformed) {
      return Optional.empty();
    }
  }

  /** One whose host and port can be checked, without the ending that the pattern matches. */
  public static Optional<URI> server(String typed, String ending) {
    return parse(typed.strip().replaceFirst("(" + ending + ")?/*$", ""))
        .filter(url -> url.getHost() != null && url.getPort() < 65536);
  }
}
