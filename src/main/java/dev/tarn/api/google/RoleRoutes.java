package dev.tarn.api.google;

import static dev.tarn.http.Route.delete;
import static dev.tarn.http.Route.get;
import static dev.tarn.http.Route.patch;
import static dev.tarn.http.Route.post;

import dev.tarn.access.Resource;
import dev.tarn.access.iam.CustomRole;
import dev.tarn.access.iam.Roles;
import dev.tarn.catalog.CatalogName;
import dev.tarn.http.FieldMask;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Custom roles, in the shape of Google's IAM API. */
public record RoleRoutes(Roles roles) {
  private static final String ALL = "/v1/projects/{project}/roles";
  private static final String ONE = ALL + "/{role}";

  public List<Route> routes() {
    return List.of(
        post(ALL, this::create),
        get(ALL, this::list),
        get(
            ONE,
            request -> write(roles.get(request.caller(), project(request), request.path("role")))),
        patch(ONE, this::update),
        delete(
            ONE,
            request -> roles.delete(request.caller(), project(request), request.path("role"))));
  }

  private Reply create(Request request) {
    Role.New body = request.body(Role.New.class);
    CustomRole role = body.role().named(CustomRole.name(project(request), body.roleId().strip()));
    return write(roles.create(request.caller(), project(request), role));
  }

  private Reply list(Request request) {
    List<CustomRole> all = roles.list(request.caller(), project(request));
    return Reply.json(Map.of("roles", all.stream().map(Role::of).toList()));
  }

  private Reply update(Request request) {
    Role given = request.body(Role.class);
    UnaryOperator<CustomRole> change =
        old -> FieldMask.of(request).apply(Role.of(old), given).named(old.name());
    return write(roles.update(request.caller(), project(request), request.path("role"), change));
  }

  private static Resource project(Request request) {
    return Resource.project(CatalogName.project(request));
  }

  private static Reply write(CustomRole role) {
    return Reply.json(Role.of(role));
  }
}
