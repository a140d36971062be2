package org.lmsrec;

/** What {@link Engine#models} does. */
public final class ModelAction extends Options<ModelAction> {
    private ModelAction() {}

    /** An action by its name in the C interface, whose keys are then given with {@link #set}. */
    public static ModelAction named(String action) {
        return new ModelAction().set("action", action);
    }

    /** Changes nothing. */
    public static ModelAction list() {
        return named("list");
    }

    /** Checks a model's file, and makes it the active one for its task. */
    public static ModelAction activate(long version) {
        return named("activate").set("version", version);
    }

    /** Activates the newest model that is older than the active one. */
    public static ModelAction rollback(Task task) {
        return named("rollback").setConstant("task", task);
    }

    /** Writes the active model and the current catalogue to one file. */
    public static ModelAction exportTo(Task task, String path) {
        return named("export").setConstant("task", task).set("path", path);
    }

    /** Checks an exported model, stores it and activates it. */
    public static ModelAction importFrom(String path) {
        return named("import").set("path", path);
    }

    /** Keeps each task's active model and so many others. */
    public static ModelAction prune(int keep) {
        return named("prune").set("keep", keep);
    }
}
