package dev.tarn.testing.google;

import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Routes the object calls of Cloud Storage's JSON API. */
final class StorageApi implements Api {
  private static final Pattern OBJECT =
      Pattern.compile("(?:/download)?/storage/v1/b/([^/]+)/o/([^/]+)");
  private static final Pattern LIST = Pattern.compile("/storage/v1/b/([^/]+)/o/?");
  private static final Pattern UPLOAD = Pattern.compile("/upload/storage/v1/b/([^/]+)/o");

  private record Route(Location location, Function<Location, Response> action) {}

  private final Buckets buckets;
  private final StorageAccess access;
  private final Knobs knobs;
  private final Uploads uploads;

  StorageApi(Buckets buckets, StorageAccess access, Knobs knobs, String baseUrl) {
    this.knobs = knobs;
    this.buckets = buckets;
    this.access = access;
    this.uploads = new Uploads(buckets, access, baseUrl);
  }

  @Override
  public Response answer(Request request) {
    Route route = route(request);
    knobs.intercept(request.method(), route.location());
    return route.action().apply(route.location());
  }

  @Override
  public String target(Request request) {
    try {
      return route(request).location().uri();
    } catch (Refusal unroutable) {
      return request.path();
    }
  }

  private Route route(Request request) {
    String method = request.method();
    Matcher object = OBJECT.matcher(request.path());
    if (object.matches() && (method.equals("GET") || method.equals("DELETE"))) {
      return new Route(
          new Location(object.group(1), Request.decodeSegment(object.group(2))),
          location -> method.equals("GET") ? get(request, location) : delete(request, location));
    }
    Matcher list = LIST.matcher(request.path());
    if (list.matches() && method.equals("GET")) {
      return new Route(
          new Location(list.group(1), request.parameter("prefix").orElse("")),
          prefix -> list(request, prefix));
    }
    Matcher upload = UPLOAD.matcher(request.path());
    if (upload.matches() && (method.equals("POST") || method.equals("PUT"))) {
      return new Route(
          uploads.locate(request, upload.group(1)), location -> uploads.answer(request, location));
    }
    throw Refusal.notModelled(method + " " + request.path());
  }

  private Response get(Request request, Location location) {
    access.authorize(request, Permission.GET, location);
    StoredObject object = buckets.get(location.bucket()).get(location);
    Preconditions.checkExisting(request, object);
    return request.parameter("alt").orElse("json").equals("media")
        ? Downloads.answer(request, object)
        : Response.json(200, object.resource());
  }

  private Response delete(Request request, Location location) {
    access.authorize(request, Permission.DELETE, location);
    buckets
        .get(location.bucket())
        .delete(location, object -> Preconditions.checkExisting(request, object));
    return Response.empty(204);
  }

  private Response list(Request request, Location prefix) {
    access.authorize(request, Permission.LIST, prefix);
    return Listings.answer(request, buckets.get(prefix.bucket()), prefix.name());
  }
}
