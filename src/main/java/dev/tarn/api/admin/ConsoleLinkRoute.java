package dev.tarn.api.admin;

import dev.tarn.access.identity.Sessions;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.time.Instant;

/** Hands out the one-time links that {@code tarn console} prints. */
public record ConsoleLinkRoute(Sessions sessions) {
  public static final String PAGE = "/console/link";

  /** A link, as a path on this server. */
  public record ConsoleLink(String path, Instant expireTime) {}

  public Route route() {
    return Route.post("/tarn/v1/consoleLinks", this::create);
  }

  private Reply create(Request request) {
    Sessions.Link link =
        sessions.link(request.caller(), request.authorization("Bearer").orElseThrow());
    return Reply.json(new ConsoleLink(PAGE + "?code=" + link.key().text(), link.expires()));
  }
}
