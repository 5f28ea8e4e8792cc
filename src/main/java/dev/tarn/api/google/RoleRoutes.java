package dev.tarn.api.google;

import static dev.tarn.http.Route.delete;
import static dev.tarn.http.Route.get;
import static dev.tarn.http.Route.patch;
import static dev.tarn.http.Route.post;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.access.iam.CustomRole;
import dev.tarn.access.iam.Roles;
import dev.tarn.catalog.CatalogName;
import dev.tarn.http.Json;
import dev.tarn.http.ProtoJson;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Custom roles, in the shape of Google's IAM API. */
public record RoleRoutes(Roles roles) {
  private static final String ALL = "/v1/projects/{project}/roles";
  private static final String ONE = ALL + "/{role}";
  private static final String TITLE = "title";
  private static final String DESCRIPTION = "description";
  private static final String PERMISSIONS = "includedPermissions";
  private static final List<String> FIELDS = List.of("name", TITLE, DESCRIPTION, PERMISSIONS);

  public List<Route> routes() {
    return List.of(
        post(ALL, this::create),
        get(ALL, this::list),
        get(
            ONE,
            request ->
                Reply.json(
                    write(roles.get(request.caller(), project(request), request.path("role"))))),
        patch(ONE, this::update),
        delete(
            ONE,
            request -> roles.delete(request.caller(), project(request), request.path("role"))));
  }

  private Reply create(Request request) {
    ProtoJson body = request.body(json -> new ProtoJson(json, List.of("roleId", "role")));
    ProtoJson fields = new ProtoJson(body.get("role"), FIELDS);
    String name = CustomRole.name(project(request), body.text("roleId").strip());
    CustomRole role =
        new CustomRole(name, fields.text(TITLE), fields.text(DESCRIPTION), permissions(fields));
    return Reply.json(write(roles.create(request.caller(), project(request), role)));
  }

  private Reply list(Request request) {
    return Reply.json(
        Json.object()
            .putPOJO(
                "roles",
                roles.list(request.caller(), project(request)).stream()
                    .map(RoleRoutes::write)
                    .toList()));
  }

  private Reply update(Request request) {
    ProtoJson fields = request.body(json -> new ProtoJson(json, FIELDS));
    Set<String> mask =
        fields.mask(
            request.query("updateMask").orElse(""), List.of(TITLE, DESCRIPTION, PERMISSIONS));
    UnaryOperator<CustomRole> change =
        old ->
            new CustomRole(
                old.name(),
                mask.contains(TITLE) ? fields.text(TITLE) : old.title(),
                mask.contains(DESCRIPTION) ? fields.text(DESCRIPTION) : old.description(),
                mask.contains(PERMISSIONS) ? permissions(fields) : old.permissions());
    return Reply.json(
        write(roles.update(request.caller(), project(request), request.path("role"), change)));
  }

  private static Set<Permission> permissions(ProtoJson fields) {
    return fields.texts(PERMISSIONS).stream().map(Permission::parse).collect(toSet());
  }

  private static Resource project(Request request) {
    return Resource.project(CatalogName.project(request));
  }

  private static ObjectNode write(CustomRole role) {
    return Json.object()
        .put("name", role.name())
        .put(TITLE, role.title())
        .put(DESCRIPTION, role.description())
        .putPOJO(PERMISSIONS, role.permissionNames());
  }
}
