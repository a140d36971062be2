package org.lmsrec;

/** A call failed. Each {@link Status} has a subclass; one that is newer than this binding has none. */
public class LmsrecException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;

    private LmsrecException(int code, String message) {
        super(message);
        this.code = code;
    }

    static LmsrecException of(int code, String message) {
        switch (Status.of(code, Status.OK)) {
            case INVALID_ARGUMENT:
                return new InvalidArgument(message);
            case INVALID_RECORD:
                return new InvalidRecord(message);
            case IO:
                return new Io(message);
            case CACHE:
                return new Cache(message);
            case BUSY:
                return new Busy(message);
            case NO_MODEL:
                return new NoModel(message);
            case INVALID_MODEL:
                return new InvalidModel(message);
            case NEWER_FORMAT:
                return new NewerFormat(message);
            case NOT_ENOUGH_DATA:
                return new NotEnoughData(message);
            case DEVICE:
                return new DeviceFailure(message);
            case CANCELLED:
                return new Cancelled(message);
            case INTERNAL:
                return new Internal(message);
            case OUT_OF_MEMORY:
                return new OutOfMemory(message);
            case FORKED:
                return new Forked(message);
            default:
                return new LmsrecException(code, message);
        }
    }

    /** {@link Status#INTERNAL} also stands for a status that is newer than this binding. */
    public final Status status() {
        return Status.of(code, Status.INTERNAL);
    }

    /** The status's number in the C interface. */
    public final int code() {
        return code;
    }

    /** See {@link Status#INVALID_ARGUMENT}. */
    public static final class InvalidArgument extends LmsrecException {
        private static final long serialVersionUID = 1;

        InvalidArgument(String message) {
            super(Status.INVALID_ARGUMENT.value, message);
        }
    }

    /** See {@link Status#INVALID_RECORD}. */
    public static final class InvalidRecord extends LmsrecException {
        private static final long serialVersionUID = 1;

        InvalidRecord(String message) {
            super(Status.INVALID_RECORD.value, message);
        }
    }

    /** See {@link Status#IO}. */
    public static final class Io extends LmsrecException {
        private static final long serialVersionUID = 1;

        Io(String message) {
            super(Status.IO.value, message);
        }
    }

    /** See {@link Status#CACHE}. */
    public static final class Cache extends LmsrecException {
        private static final long serialVersionUID = 1;

        Cache(String message) {
            super(Status.CACHE.value, message);
        }
    }

    /** See {@link Status#BUSY}. */
    public static final class Busy extends LmsrecException {
        private static final long serialVersionUID = 1;

        Busy(String message) {
            super(Status.BUSY.value, message);
        }
    }

    /** See {@link Status#NO_MODEL}. */
    public static final class NoModel extends LmsrecException {
        private static final long serialVersionUID = 1;

        NoModel(String message) {
            super(Status.NO_MODEL.value, message);
        }
    }

    /** See {@link Status#INVALID_MODEL}. */
    public static final class InvalidModel extends LmsrecException {
        private static final long serialVersionUID = 1;

        InvalidModel(String message) {
            super(Status.INVALID_MODEL.value, message);
        }
    }

    /** See {@link Status#NEWER_FORMAT}. */
    public static final class NewerFormat extends LmsrecException {
        private static final long serialVersionUID = 1;

        NewerFormat(String message) {
            super(Status.NEWER_FORMAT.value, message);
        }
    }

    /** See {@link Status#NOT_ENOUGH_DATA}. */
    public static final class NotEnoughData extends LmsrecException {
        private static final long serialVersionUID = 1;

        NotEnoughData(String message) {
            super(Status.NOT_ENOUGH_DATA.value, message);
        }
    }

    /** See {@link Status#DEVICE}. */
    public static final class DeviceFailure extends LmsrecException {
        private static final long serialVersionUID = 1;

        DeviceFailure(String message) {
            super(Status.DEVICE.value, message);
        }
    }

    /** See {@link Status#CANCELLED}. */
    public static final class Cancelled extends LmsrecException {
        private static final long serialVersionUID = 1;

        Cancelled(String message) {
            super(Status.CANCELLED.value, message);
        }
    }

    /** See {@link Status#INTERNAL}. */
    public static final class Internal extends LmsrecException {
        private static final long serialVersionUID = 1;

        Internal(String message) {
            super(Status.INTERNAL.value, message);
        }
    }

    /** See {@link Status#OUT_OF_MEMORY}. */
    public static final class OutOfMemory extends LmsrecException {
        private static final long serialVersionUID = 1;

        OutOfMemory(String message) {
            super(Status.OUT_OF_MEMORY.value, message);
        }
    }

    /** See {@link Status#FORKED}. */
    public static final class Forked extends LmsrecException {
        private static final long serialVersionUID = 1;

        Forked(String message) {
            super(Status.FORKED.value, message);
        }
    }
}
