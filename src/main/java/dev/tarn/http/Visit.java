package dev.tarn.http;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The parts of a browser's request other than its parameters and body. None of them can fail to
 * parse, so an error page can use them.
 */
public final class Visit {
  private final HttpServletRequest http;

  Visit(HttpServletRequest http) {
    this.http = http;
  }

  public Optional<String> cookie(String name) {
    return Stream.of(requireNonNullElse(http.getCookies(), new Cookie[0]))
        .filter(cookie -> cookie.getName().equals(name))
        .map(Cookie::getValue)
        .findFirst();
  }

  public String path() {
    return http.getRequestURI();
  }

  /** The path and the query, as they were sent. */
  public String target() {
    return http.getQueryString() == null ? path() : path() + "?" + http.getQueryString();
  }

  /**
   * The scheme and host that the browser asked for. A sender can falsely claim HTTPS, but gains
   * nothing by it.
   */
  public String origin() {
    boolean secure =
        http.isSecure() || "https".equalsIgnoreCase(http.getHeader("X-Forwarded-Proto"));
    return (secure ? "https://" : "http://")
        + requireNonNullElse(http.getHeader("Host"), "localhost");
  }

  /** Whether the browser reports that the form was sent from a page of another origin. */
  public boolean isForeignPost() {
    return http.getMethod().equals("POST")
        && Set.of("cross-site", "same-site")
            .contains(Strings.nullToEmpty(http.getHeader("Sec-Fetch-Site")));
  }
}
