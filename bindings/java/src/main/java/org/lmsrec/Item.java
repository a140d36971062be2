package org.lmsrec;

import java.util.List;

/** One place in a list. */
public final class Item {
    private final String id;
    private final String title;
    private final double score;
    private final String course;
    private final List<String> resources;
    private final Reason reason;

    Item(Struct item) {
        id = item.getString(Abi.ITEM_ID);
        title = item.getString(Abi.ITEM_TITLE);
        score = item.getDouble(Abi.ITEM_SCORE);
        course = item.getString(Abi.ITEM_COURSE);
        resources = Struct.readArray(
                item.getLong(Abi.ITEM_RESOURCES),
                item.getLong(Abi.ITEM_RESOURCE_COUNT),
                Long.BYTES,
                slot -> slot.getString(0));
        reason = new Reason(item);
    }

    public String id() {
        return id;
    }

    /** Plain text that a page must escape; "" if the catalogue has none. */
    public String title() {
        return title;
    }

    /** Higher is better. Scores compare within one list only. */
    public double score() {
        return score;
    }

    /** A concept's course. "" if it has none, and for a course. */
    public String course() {
        return course;
    }

    /** The ids of the resources that teach a concept. */
    public List<String> resources() {
        return resources;
    }

    public Reason reason() {
        return reason;
    }

    @Override
    public String toString() {
        return id + " (" + reason + ")";
    }
}
