package dev.tarn.api.admin;

import com.google.common.io.Resources;
import dev.tarn.http.Reply;
import dev.tarn.http.Route;
import java.net.URL;

/** The description of every route. The build packs it into the jar. */
public final class OpenApiRoute {
  private final URL description = Resources.getResource(OpenApiRoute.class, "/openapi/tarn.yaml");

  public Route route() {
    return Route.get(
        "/openapi.yaml",
        request ->
            Reply.ok(out -> Resources.copy(description, out))
                .withHeader("Content-Type", "application/yaml"));
  }
}
