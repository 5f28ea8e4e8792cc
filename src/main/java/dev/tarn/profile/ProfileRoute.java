package dev.tarn.profile;

import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.http.Reply;
import dev.tarn.http.Route;

/** A table's profile. */
public record ProfileRoute(Profiles profiles) {
  public Route route() {
    return Route.get(
        Route.TARN_NAMESPACE + "/tables/{table}/profile",
        request -> Reply.json(profiles.of(request.caller(), EntryName.from(request, Kind.TABLE))));
  }
}
