<?xml version="1.0"?>
<libraries>
    <library>
        <location>thirdparty/lmsrec</location>
        <name>lmsrec PHP binding</name>
        <description>Calls the lmsrec library through PHP's FFI extension.</description>
        <version>0.1.0</version>
        <license>MIT</license>
        <copyrights>
            <copyright>the lmsrec contributors</copyright>
        </copyrights>
    </library>
</libraries>
